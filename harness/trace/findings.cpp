#include "trace/findings.hpp"

#include <cmath>

namespace pyro::trace {

Counts& Counts::operator+=(const Counts& other) {
  for (const auto member :
       {&Counts::executions, &Counts::flops, &Counts::bytesRead, &Counts::bytesWritten,
        &Counts::samples, &Counts::movedBytes, &Counts::floatSlots, &Counts::otherSlots,
        &Counts::narrowSamples, &Counts::wideSamples, &Counts::bankCycles})
    this->*member += other.*member;
  for (const auto member : {&Counts::sectorsPerRequest, &Counts::bankWays, &Counts::activeLanes}) {
    (this->*member).sum += (other.*member).sum;
    (this->*member).weight += (other.*member).weight;
  }
  return *this;
}

Counts PassCounts::total() const {
  Counts sum;
  for (const auto& [place, counts] : lines) sum += counts;
  return sum;
}

double PassCounts::error() const {
  return instructions > 0 ? 1.96 * std::sqrt(variance) / instructions : 0;
}

}  // namespace pyro::trace

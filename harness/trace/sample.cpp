#include "trace/sample.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/random.hpp"

namespace pyro::trace {

double SampledGroup::work() const {
  return counters.empty() ? longest : std::accumulate(counters.begin(), counters.end(), 0.0);
}

Sample::Sample(uint32_t allGroups, uint32_t most) : stride((allGroups - 1) / most + 1) {
  for (uint64_t first = 0; first < allGroups; first += stride) {
    const uint64_t size = std::min<uint64_t>(stride, allGroups - first);
    groups.push_back(
        {static_cast<uint32_t>(first + scrambled(first) % size), static_cast<double>(size)});
  }
  groups.back().index = allGroups - 1;
  groups.front().index = 0;
}

void Sample::chooseTraced(uint32_t threads, const Room& room) {
  head = std::ranges::max(groups, {}, &SampledGroup::longest).longest;
  if (head == 0) return;
  const uint64_t ofGroup = uint64_t{threads} * capacity();
  size_t count = std::clamp<uint64_t>(room.usual / ofGroup, room.fewestGroups, room.mostGroups);
  // One whole trace of a busy group says more than three that are cut short.
  if (count > 2 && count * ofGroup > room.most) count = 1;
  count = std::min(count, groups.size());
  if (count * ofGroup > room.most) {
    const auto ofThread = static_cast<uint32_t>(std::max<uint64_t>(room.most / count / threads, 4));
    ring = std::bit_floor(ofThread / 2);
    head = ofThread - 1 - ring;
  }
  if (count == groups.size()) {
    for (SampledGroup& each : groups) {
      each.isTraced = true;
      each.traceWeight = each.weight;
    }
    return;
  }
  if (count > 1) {
    groups.front().isTraced = groups.back().isTraced = true;
    count -= 2;
  }
  if (count == 0) return;
  double step = 0;
  for (const SampledGroup& each : groups)
    step += each.weight * each.work() / static_cast<double>(count);
  if (step == 0) return;
  // The groups lie in a row, each as long as its work, and one is picked at every step along it.
  double passed = 0;
  for (SampledGroup& each : groups) {
    const double picksBefore = std::round(passed / step);
    passed += each.weight * each.work();
    const double picks = std::round(passed / step) - picksBefore;
    if (picks == 0) continue;
    each.isTraced = true;
    each.traceWeight = picks * step / each.work();
  }
}

}  // namespace pyro::trace

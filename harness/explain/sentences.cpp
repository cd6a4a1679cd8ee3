#include "explain/sentences.hpp"

#include <fmt/core.h>

#include "base/table.hpp"
#include "base/text.hpp"

namespace pyro::explain {
namespace {

// How far a line is from the best that its lanes could do. Each is 1 at best.
struct Waste {
  Waste(const trace::Counts& line, const Machine& machine)
      : sectors(line.sectorsPerRequest.value()
                    ? line.movedBytes / std::max(line.bytesRead + line.bytesWritten, 1.0)
                    : 1),
        banks(line.bankWays.value().value_or(1)),
        lanes(static_cast<double>(machine.lanes) /
              line.activeLanes.value().value_or(static_cast<double>(machine.lanes))) {}

  static constexpr double notable = 1.5;
  double sectors;
  double banks;
  double lanes;
};

std::string amount(double value) {
  return value < 1e6   ? fmt::format("{:.0f}", value)
         : value < 1e9 ? rounded(value / 1e6) + " million"
                       : rounded(value / 1e9) + " billion";
}

std::string loadOf(const Verdict& verdict, const trace::PassCounts& pass) {
  const trace::Counts total = pass.total();
  if (verdict.nearest == Bound::memory)
    return fmt::format("moving its {} MB", rounded(pass.touchedBytes / 1e6));
  if (verdict.nearest == Bound::filtering)
    return fmt::format("filtering its {} samples", amount(total.samples));
  if (verdict.nearest == Bound::sharedMemory) return "its use of shared memory";
  return verdict.countsIntegers
             ? "issuing its instructions as they are written, with those on integers,"
             : fmt::format("doing its {} floating-point operations", amount(total.flops));
}

std::string describeLatency(const Verdict& verdict, const trace::PassCounts& pass, double ms) {
  if (2 * verdict.dispatchesMs > verdict.limitMs && 2 * verdict.limitMs > ms)
    return fmt::format(
        "{} would take {} of its {} ms with nothing to do. Fewer and larger dispatches would help.",
        pass.dispatches < 1.5 ? "its dispatch" : amount(pass.dispatches) + " dispatches",
        rounded(verdict.dispatchesMs), rounded(ms));
  return fmt::format(
      "{} threads in a dispatch are too few to fill the device, and it takes {} ms where {} would "
      "do. Spread the work over more threads.",
      amount(pass.threads / pass.dispatches), rounded(ms), rounded(verdict.limitMs));
}

std::string describeBound(const Verdict& verdict, const trace::PassCounts& pass, double ms) {
  if (verdict.bound == Bound::latency)
    return "It is bound by latency: " + describeLatency(verdict, pass, ms);
  const std::string need =
      fmt::format("{} needs {}", loadOf(verdict, pass),
                  verdict.limitMs == ms ? "all of that" : rounded(verdict.limitMs) + " ms");
  if (verdict.bound == Bound::unexplained)
    return fmt::format(
        "No ceiling explains its {} ms. At the nearest, {}. {}", rounded(ms), need,
        verdict.sumOfLimitsMs > 0.9 * ms
            ? "Its limits together would, so its units may be waiting for one another."
            : "It may be waiting at barriers, for atomics, or for loads that depend on one "
              "another.");
  const char* saver = verdict.bound == Bound::memory
                          ? " at the rate of a copy, so caches or compression save it some"
                          : " as it is written, so the driver or the device saves it some";
  return fmt::format("It is bound by {}: it takes {} ms, and {}{}.",
                     replaceAll(nameOf(verdict.bound), "_", " "), rounded(ms), need,
                     verdict.limitMs > 1.1 * ms ? saver : "");
}

std::string describeLine(const shader::Place& place, double share, const trace::Counts& line,
                         const Machine& machine) {
  const Waste waste(line, machine);
  std::string text = fmt::format("{}:{} ({:.0f}%", place.file, place.line, 100 * share);
  if (waste.sectors > Waste::notable)
    text += fmt::format(", {} sectors a request", rounded(line.sectorsPerRequest.value()));
  if (waste.banks > Waste::notable)
    text += fmt::format(", {}-way bank conflicts", rounded(waste.banks, 2));
  if (waste.lanes > Waste::notable)
    text += fmt::format(", {} of {} lanes", rounded(line.activeLanes.value()), machine.lanes);
  return text + ")";
}

std::string adviceFor(Bound bound, const Waste& waste) {
  const bool isOpen = bound == Bound::unexplained;
  if ((bound == Bound::memory || isOpen) && waste.sectors > Waste::notable)
    return "Let neighbouring threads touch neighbouring addresses there.";
  if ((bound == Bound::sharedMemory || isOpen) && waste.banks > Waste::notable)
    return "Pad the array's rows, or let neighbouring threads take neighbouring words.";
  if (bound != Bound::memory && bound != Bound::latency && waste.lanes > Waste::notable)
    return "Give neighbouring threads the same path, and fill the groups.";
  switch (bound) {
    case Bound::memory:
      return "Only fewer bytes will help: a narrower format, or fusing it with the next pass.";
    case Bound::arithmetic:
      return "Compute less there, or share the result among threads.";
    case Bound::filtering:
      return "Take fewer samples, or use a narrower format.";
    case Bound::sharedMemory:
      return "Keep more in registers, so that each word is read less often.";
    default:
      return "";
  }
}

}  // namespace

std::string describe(const Verdict& verdict, const trace::PassCounts& pass, const PassTime& time,
                     const Machine& machine) {
  constexpr size_t mostLines = 3;
  std::vector<std::string> sentences{describeBound(verdict, pass, time.ms)};
  std::vector<std::string> lines;
  for (const auto& [place, share] : verdict.shares) {
    if (lines.size() < mostLines && share >= 0.005)
      lines.push_back(describeLine(place, share, pass.lines.at(place), machine));
  }
  if (!lines.empty()) {
    sentences.push_back(fmt::format("The cost is in {}.", join(lines)));
    sentences.push_back(
        adviceFor(verdict.bound, {pass.lines.at(verdict.shares.front().first), machine}));
  }
  if (time.spills > 0)
    sentences.push_back(
        fmt::format("The driver reports {} spills of registers; give a thread less to hold.",
                    time.spills.value_or(0)));
  std::erase(sentences, "");
  return join(sentences, " ");
}

}  // namespace pyro::explain

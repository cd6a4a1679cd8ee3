#include "explain/bounds.hpp"

namespace pyro::explain {
namespace {

// Real kernels seldom get over nine tenths of a ceiling. Nsight Compute draws its line here too.
constexpr double boundShare = 0.6;
// With fewer on each processor, a GPU has nothing to do while they wait for memory.
constexpr double fewThreads = 512;
constexpr double bytesOfABankCycle = 128;

double limitOf(Bound bound, const Limits& limits, bool countsIntegers) {
  switch (bound) {
    case Bound::memory:
      return limits.memory;
    case Bound::arithmetic:
      return countsIntegers ? limits.instructions : limits.floats;
    case Bound::filtering:
      return limits.filtering;
    case Bound::sharedMemory:
      return limits.sharedMemory;
    default:
      return limits.memory + limits.instructions + limits.filtering + limits.sharedMemory;
  }
}

std::vector<std::pair<shader::Place, double>> sharesOf(const trace::PassCounts& pass,
                                                       const Verdict& verdict,
                                                       const Machine& machine) {
  // Caches serve a like share of each line's accesses, for all that is known.
  const double missed = std::min(1.0, pass.touchedBytes / std::max(pass.total().movedBytes, 1.0));
  std::vector<std::pair<shader::Place, double>> shares;
  double sum = 0;
  for (const auto& [place, line] : pass.lines)
    sum +=
        shares
            .emplace_back(place, limitOf(verdict.bound, {line, missed * line.movedBytes, machine},
                                         verdict.countsIntegers))
            .second;
  for (auto& [place, share] : shares) share = sum > 0 ? share / sum : 0;
  std::ranges::stable_sort(shares, std::greater(), [](const auto& each) { return each.second; });
  return shares;
}

}  // namespace

// The ceilings are in billions a second, which is millions a millisecond.
Limits::Limits(const trace::Counts& counts, double bytes, const Machine& machine)
    : memory(bytes / machine.copyGbPerS / 1e6),
      floats(2 * counts.floatSlots / machine.fp32Gflops / 1e6),
      instructions(floats + 2 * counts.otherSlots / machine.fp32Gflops / 1e6),
      filtering((counts.narrowSamples / machine.narrowGsamples +
                 counts.wideSamples / machine.wideGsamples) /
                1e6),
      sharedMemory(counts.bankCycles * bytesOfABankCycle / machine.sharedGbPerS / 1e6) {}

Verdict judge(const trace::PassCounts& pass, double ms, const Machine& machine) {
  using enum Bound;
  const Limits limits(pass.total(), pass.touchedBytes, machine);
  Verdict verdict{.dispatchesMs = pass.dispatches * machine.dispatchMs,
                  .sumOfLimitsMs = limitOf(unexplained, limits, true)};
  const auto explains = [&](double limit) {
    return limit + verdict.dispatchesMs >= boundShare * ms;
  };
  const auto findNearest = [&] {
    verdict.nearest =
        std::ranges::max({memory, arithmetic, filtering, sharedMemory}, {},
                         [&](Bound each) { return limitOf(each, limits, verdict.countsIntegers); });
    verdict.limitMs = limitOf(verdict.nearest, limits, verdict.countsIntegers);
  };
  findNearest();
  if (!explains(verdict.limitMs)) {
    verdict.countsIntegers = true;
    findNearest();
    if (verdict.nearest == arithmetic) verdict.limitMs = std::min(verdict.limitMs, ms);
  }
  verdict.hasFewThreads = pass.threads < pass.dispatches * fewThreads * machine.processors;
  if (explains(verdict.limitMs)) {
    verdict.bound = verdict.dispatchesMs > verdict.limitMs ? latency : verdict.nearest;
  } else if (verdict.hasFewThreads) {
    verdict.bound = latency;
  }
  if (verdict.bound == latency) verdict.limitMs += verdict.dispatchesMs;
  verdict.shares = sharesOf(pass, verdict, machine);
  return verdict;
}

}  // namespace pyro::explain

#include "analysis/noise.hpp"

#include <cmath>

#include "base/text.hpp"

namespace pyro {
namespace {

// A merge can hold an order more than once.
std::optional<double> timeInOrder(const RoundTimes& run, uint64_t order) {
  double sum = 0;
  int count = 0;
  for (const RoundTime& round : run) {
    if (round.order != order) continue;
    sum += round.value;
    ++count;
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

// A two-way analysis of variance, by run and by order.
Spread spreadOfPaired(const std::vector<std::vector<double>>& runs) {
  const size_t rounds = runs.front().size();
  Spread spread{.freedom = static_cast<double>((runs.size() - 1) * (rounds - 1))};
  for (const std::vector<double>& run : runs) spread.means.push_back(momentsOf(run).mean);
  std::vector<double> offsets(runs.size());
  for (size_t round = 0; round < rounds; ++round) {
    for (size_t run = 0; run < runs.size(); ++run)
      offsets[run] = runs[run][round] - spread.means[run];
    spread.explained += momentsOf(offsets).variance / static_cast<double>(rounds * (rounds - 1));
  }
  spread.perRound = spread.explained * static_cast<double>(rounds);
  return spread;
}

}  // namespace

RoundTimes logRoundTimes(const CaseRecord& record, const GatedTime& time) {
  const std::vector<double> values = logarithms(roundTimes(record, time));
  RoundTimes times;
  for (size_t i = 0; i < values.size(); ++i) {
    const std::string& order = record.rounds[i].order;
    times.push_back({values[i], order.empty() ? 0 : hashOf(order)});
  }
  return times;
}

Moments momentsOfRounds(const RoundTimes& rounds) {
  std::vector<double> values(rounds.size());
  std::ranges::transform(rounds, values.begin(), &RoundTime::value);
  return momentsOf(values);
}

std::vector<std::vector<double>> pairRounds(const std::vector<RoundTimes>& runs) {
  std::vector<uint64_t> orders;
  for (const RoundTime& round : runs.front()) {
    const auto hasIt = [&](const RoundTimes& run) {
      return timeInOrder(run, round.order).has_value();
    };
    if (round.order != 0 && std::ranges::count(orders, round.order) == 0 &&
        std::ranges::all_of(runs, hasIt))
      orders.push_back(round.order);
  }
  if (orders.size() < 2) return {};
  std::vector<std::vector<double>> paired(runs.size(), std::vector<double>(orders.size()));
  for (size_t run = 0; run < runs.size(); ++run) {
    for (size_t i = 0; i < orders.size(); ++i)
      paired[run][i] = timeInOrder(runs[run], orders[i]).value_or(0);
  }
  return paired;
}

Spread spreadOfUnpaired(const std::vector<Moments>& runs) {
  Spread spread;
  double squares = 0;
  double meanInverseCount = 0;
  for (const Moments& run : runs) {
    spread.means.push_back(run.mean);
    squares += run.variance * (run.count - 1);
    spread.freedom += run.count - 1;
    meanInverseCount += 1 / run.count / static_cast<double>(runs.size());
  }
  spread.perRound = squares / std::max(spread.freedom, 1.0);
  spread.explained = spread.perRound * meanInverseCount;
  return spread;
}

Spread spreadOf(const std::vector<RoundTimes>& runs) {
  if (const auto paired = pairRounds(runs); paired.size() > 1) return spreadOfPaired(paired);
  std::vector<Moments> moments(runs.size());
  std::ranges::transform(runs, moments.begin(), momentsOfRounds);
  return spreadOfUnpaired(moments);
}

NightNoise nightNoiseOf(const std::vector<std::vector<RoundTimes>>& cases) {
  size_t nights = 0;
  for (const auto& runs : cases) nights = std::max(nights, runs.size());
  if (nights < 2) return {};
  std::vector<Spread> spreads;
  std::vector<std::vector<double>> offsets(nights);
  for (const auto& runs : cases) {
    if (runs.size() < nights) continue;
    const Spread& spread = spreads.emplace_back(spreadOf(runs));
    const double mean = momentsOf(spread.means).mean;
    for (size_t night = 0; night < nights; ++night)
      offsets[night].push_back(spread.means[night] - mean);
  }
  std::vector<double> shifts(nights);
  std::ranges::transform(offsets, shifts.begin(), median);

  double own = 0;
  for (Spread& spread : spreads) {
    for (size_t night = 0; night < nights; ++night) spread.means[night] -= shifts[night];
    own +=
        (momentsOf(spread.means).variance - spread.explained) / static_cast<double>(spreads.size());
  }
  return {momentsOf(shifts).variance, std::max(own, 0.0),
          static_cast<double>(spreads.size() * (nights - 1))};
}

std::optional<NightShift> shiftOfLastNight(const std::vector<std::vector<RoundTimes>>& cases) {
  if (cases.size() < 5) return std::nullopt;
  std::vector<double> changes;
  for (const std::vector<RoundTimes>& nights : cases) {
    std::vector<double> means;
    means.reserve(nights.size());
    for (const RoundTimes& night : nights) means.push_back(momentsOfRounds(night).mean);
    const double last = means.back();
    means.pop_back();
    changes.push_back(last - momentsOf(means).mean);
  }
  // A median has 1.57 times the variance of a mean.
  return NightShift{median(changes), std::sqrt(1 + 1.57 / static_cast<double>(cases.size()))};
}

}  // namespace pyro

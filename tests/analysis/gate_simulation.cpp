// Measures the gate and `history` on seeded synthetic nights, and fails if either misses its
// promise.
//   gate_simulation [NIGHTS]

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "analysis/change_points.hpp"
#include "analysis/time_gate.hpp"
#include "base/random.hpp"
#include "record/stopping_rule.hpp"

namespace pyro {
namespace {

constexpr double onePercent = 0.01;

// Standard deviations. Each time has its own multiple of all but the last, from a half to twice.
struct Noise {
  const char* name;
  double round = 0;
  double order = 0;
  double night = 0;
  double commonNight = 0;
  double until = 0;
  int baselines = 5;
};

class Machine {
 public:
  Machine(const Noise& noise, size_t times, uint64_t seed)
      : noise_(noise), random_(seed), times_(times) {
    for (Time& time : times_) {
      time.scale = std::exp2(random_.between(-1, 1));
      for (double& effect : time.orderEffects) effect = noise.order * normal();
    }
  }

  // The rounds of each time. Those that --until adds have orders of their own.
  std::vector<RoundTimes> night() {
    const double common = noise_.commonNight * normal();
    const MeasureSettings measure{.until = noise_.until};
    std::vector<RoundTimes> all;
    for (const Time& time : times_) {
      const double level = common + time.scale * noise_.night * normal();
      RoundTimes& rounds = all.emplace_back();
      const auto precise = [&] { return isPrecise(momentsOfRounds(rounds), noise_.until / 100); };
      for (size_t i = 0; wantsAnotherRound(static_cast<int>(i), measure, precise); ++i) {
        const bool planned = i < time.orderEffects.size();
        const double offset = planned ? time.orderEffects[i] + noise_.round * normal()
                                      : std::hypot(noise_.order, noise_.round) * normal();
        rounds.push_back({level + time.scale * offset, planned ? i + 1 : 0});
      }
    }
    return all;
  }

 private:
  struct Time {
    double scale = 1;
    std::array<double, 5> orderEffects{};
  };

  double normal() {
    return std::sqrt(-2 * std::log(random_.between(1e-15, 1))) *
           std::cos(random_.between(0, 2 * std::numbers::pi));
  }

  Noise noise_;
  Random random_;
  std::vector<Time> times_;
};

void slowDown(RoundTimes& rounds, double by) {
  for (RoundTime& round : rounds) round.value += by;
}

struct GateCounts {
  int nights = 0;
  int falseAlarms = 0;
  int slowdownsCaught = 0;
};

// 100 cases of five times each. Every ten nights have a machine and baselines of their own.
GateCounts countAlarms(const Noise& noise, int nights) {
  constexpr size_t times = 500;
  GateCounts counts;
  for (uint64_t seed = 1; counts.nights < nights; ++seed) {
    Machine machine(noise, times, seed);
    std::vector<std::vector<RoundTimes>> before(times);
    std::vector<double> means(times);
    for (int baseline = 0; baseline < noise.baselines; ++baseline) {
      std::vector<RoundTimes> night = machine.night();
      for (size_t i = 0; i < times; ++i) {
        means[i] += momentsOfRounds(night[i]).mean / noise.baselines;
        before[i].push_back(std::move(night[i]));
      }
    }
    const TimeGate gate{onePercent, times, nightNoiseOf(before)};
    for (int repeat = 0; repeat < 10; ++repeat, ++counts.nights) {
      std::vector<RoundTimes> after = machine.night();
      const auto regressed = [&](size_t i) {
        return judgeTime(after[i], before[i], gate).verdict == Verdict::regressed;
      };
      bool alarm = false;
      // Judging is slow, and a time that is no slower at all raises no alarm.
      for (size_t i = 0; i < times && !alarm; ++i)
        alarm = momentsOfRounds(after[i]).mean > means[i] && regressed(i);
      counts.falseAlarms += alarm ? 1 : 0;
      const auto slowed = static_cast<size_t>(repeat);
      slowDown(after[slowed], 2 * onePercent);
      counts.slowdownsCaught += regressed(slowed) ? 1 : 0;
    }
  }
  return counts;
}

bool gateHolds(const Noise& noise, int nights, double leastCaught) {
  const GateCounts counts = countAlarms(noise, nights);
  const double caught = static_cast<double>(counts.slowdownsCaught) / counts.nights;
  fmt::print("{}: {} false alarms in {} nights; {:.1f}% of 2% slowdowns caught\n", noise.name,
             counts.falseAlarms, counts.nights, 100 * caught);
  return counts.falseAlarms * 1000 < counts.nights && caught >= leastCaught;
}

bool historyHolds(const Noise& noise) {
  constexpr int series = 1000;
  constexpr size_t length = 60;
  int falseFinds = 0;
  int stepsPlaced = 0;
  int creepsFound = 0;
  for (uint64_t seed = 1; seed <= series; ++seed) {
    Machine machine(noise, 1, seed);
    std::vector<RoundTimes> flat(length);
    for (RoundTimes& night : flat) night = machine.night().front();
    const size_t first = 1 + seed % (length - 1);
    std::vector<RoundTimes> stepped = flat;
    std::vector<RoundTimes> creeping = flat;
    for (size_t i = 0; i < length; ++i) {
      slowDown(stepped[i], i >= first ? onePercent : 0);
      slowDown(creeping[i], 2 * onePercent * static_cast<double>(i) / length);
    }
    const ChangeSearch search{onePercent / 2};
    falseFinds += findChanges(flat, search).empty() ? 0 : 1;
    const std::vector<ChangePoint> steps = findChanges(stepped, search);
    stepsPlaced +=
        steps.size() == 1 && steps[0].kind == ChangeKind::step && steps[0].night == first ? 1 : 0;
    creepsFound +=
        std::ranges::count(findChanges(creeping, search), ChangeKind::creep, &ChangePoint::kind) > 0
            ? 1
            : 0;
  }
  fmt::print("history, {}: of {} series, {} steps placed, {} creeps found, {} false finds\n",
             noise.name, series, stepsPlaced, creepsFound, falseFinds);
  return stepsPlaced >= series / 100 * 95 && creepsFound >= series / 100 * 95 &&
         falseFinds < series / 100 * 5;
}

bool allHold(int nights) {
  const Noise quiet{"quiet", 0.001, 0.002, 0.0005, 0.0003, 1};
  const std::array results{
      gateHolds(quiet, nights, 0.95),
      gateHolds({"noisy rounds", 0.01, 0.01, 0.001, 0.001, 1}, nights, 0),
      gateHolds({"noisy nights", 0.002, 0.01, 0.005, 0.001}, nights, 0),
      gateHolds({"all cases move together", 0.002, 0.005, 0.001, 0.005}, nights, 0),
      gateHolds({"one baseline", 0.005, 0.005, 0, 0, 1, 1}, nights, 0),
      historyHolds(quiet),
      historyHolds({"noisier", 0.002, 0.01, 0.0005, 0.001})};
  return std::ranges::count(results, false) == 0;
}

}  // namespace
}  // namespace pyro

// NOLINTNEXTLINE(bugprone-exception-escape): an exception is a failure too.
int main(int count, char** words) {
  return pyro::allHold(count > 1 ? std::stoi(words[1]) : 5000) ? 0 : 1;
}

// Measures the gate and `history` on seeded synthetic nights, and fails if either misses its
// promise.
//   gate_simulation [NIGHTS [PART_OF_A_NAME]]

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "analysis/change_points.hpp"
#include "analysis/time_gate.hpp"
#include "base/random.hpp"
#include "base/system.hpp"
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

  // The rounds of each time.
  std::vector<RoundTimes> night() {
    const double common = noise_.commonNight * normal();
    const MeasureSettings measure{.until = noise_.until};
    std::vector<RoundTimes> all;
    for (Time& time : times_) {
      time.level = common + time.scale * noise_.night * normal();
      RoundTimes& rounds = all.emplace_back();
      const auto precise = [&] { return isPrecise(momentsOfRounds(rounds), noise_.until / 100); };
      for (size_t i = 0; wantsAnotherRound(static_cast<int>(i), measure, precise); ++i) {
        if (i >= time.orderEffects.size()) {
          rounds.push_back(addedRound(time));
        } else {
          const double offset = time.orderEffects[i] + noise_.round * normal();
          rounds.push_back({time.level + time.scale * offset, i + 1});
        }
      }
    }
    return all;
  }

  // As `nightly` does for a time that has probably regressed. False if it has all its rounds.
  bool retime(size_t index, RoundTimes& rounds) {
    const Time& time = times_[index];
    const auto count =
        static_cast<size_t>(roundsAfterRetiming(static_cast<int>(rounds.size()), {}));
    if (rounds.size() == count) return false;
    while (rounds.size() < count) rounds.push_back(addedRound(time));
    return true;
  }

 private:
  struct Time {
    double scale = 1;
    std::array<double, 5> orderEffects{};
    double level = 0;  // of the latest night
  };

  // Rounds that are added to the planned ones have orders of their own.
  RoundTime addedRound(const Time& time) {
    return {time.level + time.scale * std::hypot(noise_.order, noise_.round) * normal()};
  }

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

// The nights that end with each exit code.
struct GateCounts {
  int nights = 0;
  int falseAlarms = 0;       // 1, from `compare` or after `nightly` has timed cases again
  int suspected = 0;         // 4 from `compare`
  int unsettled = 0;         // 4 from `nightly`
  int slowdownsCaught = 0;   // 1, with one time 2% slower
  int slowdownsStopped = 0;  // 1 or 4
};

// 100 cases of five times each, of which the first is the frame.
class Runner {
 public:
  Runner(const Noise& noise, uint64_t seed) : machine_(noise, times, seed) {
    for (int baseline = 0; baseline < noise.baselines; ++baseline) {
      std::vector<RoundTimes> night = machine_.night();
      for (size_t i = 0; i < times; ++i) {
        means_[i] += momentsOfRounds(night[i]).mean / noise.baselines;
        before_[i].push_back(std::move(night[i]));
      }
    }
    nightNoise_ = nightNoiseOf(before_);
  }

  void takeNight(size_t slowedCase, GateCounts& counts) {
    std::vector<RoundTimes> after = machine_.night();
    for (size_t i = 0; i < times; ++i) before_[i].push_back(after[i]);
    shift_ = shiftOfLastNight(before_);
    for (std::vector<RoundTimes>& nights : before_) nights.pop_back();

    RoundTimes slowed = after[5 * slowedCase];
    slowDown(slowed, 2 * onePercent);
    const TimeJudgement ofSlowed = judge(5 * slowedCase, slowed);
    counts.slowdownsCaught += ofSlowed.verdict == Verdict::regressed ? 1 : 0;
    counts.slowdownsStopped +=
        ofSlowed.verdict == Verdict::regressed || ofSlowed.isProbablySlower ? 1 : 0;

    bool alarm = false;
    bool suspected = false;
    bool unsettled = false;
    for (size_t i = 0; i < times; ++i) {
      // Judging is slow, and a time that is no slower at all raises no alarm.
      if (momentsOfRounds(after[i]).mean <= means_[i]) continue;
      TimeJudgement judgement = judge(i, after[i]);
      suspected = suspected || judgement.isProbablySlower;
      while (judgement.isProbablySlower && machine_.retime(i, after[i]))
        judgement = judge(i, after[i]);
      alarm = alarm || judgement.verdict == Verdict::regressed;
      unsettled = unsettled || judgement.isProbablySlower;
    }
    ++counts.nights;
    counts.falseAlarms += alarm ? 1 : 0;
    counts.suspected += suspected ? 1 : 0;
    counts.unsettled += unsettled && !alarm ? 1 : 0;
  }

 private:
  static constexpr size_t cases = 100;
  static constexpr size_t times = 5 * cases;

  TimeJudgement judge(size_t time, const RoundTimes& after) const {
    return judgeTime(after, before_[time],
                     {onePercent, times, nightNoise_, 0, time % 5 == 0 ? cases : times, shift_});
  }

  Machine machine_;
  std::vector<std::vector<RoundTimes>> before_{times};
  std::array<double, times> means_{};
  NightNoise nightNoise_;
  std::optional<NightShift> shift_;
};

// Every ten nights have a machine and baselines of their own.
bool gateHolds(const Noise& noise, int nights, double leastCaught, double mostSuspected) {
  GateCounts counts;
  for (uint64_t seed = 1; counts.nights < nights; ++seed) {
    Runner runner(noise, seed);
    for (size_t night = 0; night < 10; ++night) runner.takeNight(night, counts);
  }
  const auto share = [&](int count) { return static_cast<double>(count) / counts.nights; };
  fmt::print(
      "{}: of {} nights, {} false alarms, {} with exit 4 from compare and {} from nightly; of 2% "
      "slowdowns, {:.1f}% caught and {:.1f}% caught or suspected\n",
      noise.name, counts.nights, counts.falseAlarms, counts.suspected, counts.unsettled,
      100 * share(counts.slowdownsCaught), 100 * share(counts.slowdownsStopped));
  return share(counts.falseAlarms) < 0.001 && share(counts.slowdownsCaught) >= leastCaught &&
         share(counts.suspected) < mostSuspected;
}

bool historyHolds(const Noise& noise) {
  constexpr int series = 1000;
  constexpr size_t length = 60;
  const ChangeSearch search{onePercent / 2};
  int falseFinds = 0;
  std::map<ChangeKind, int> found;
  for (uint64_t seed = 1; seed <= series; ++seed) {
    Machine machine(noise, 1, seed);
    std::vector<RoundTimes> flat(length);
    for (RoundTimes& night : flat) night = machine.night().front();
    const auto changesWith = [&](const auto& slowdownOf) {
      std::vector<RoundTimes> nights = flat;
      for (size_t i = 0; i < length; ++i) slowDown(nights[i], slowdownOf(i));
      return findChanges(nights, search);
    };
    // It must be the only change, and lie on its night if it has one.
    const auto expect = [&](ChangeKind kind, std::optional<size_t> night, const auto& slowdownOf) {
      const std::vector<ChangePoint> changes = changesWith(slowdownOf);
      if (changes.size() == 1 && changes[0].kind == kind &&
          changes[0].night == night.value_or(changes[0].night))
        ++found[kind];
    };
    falseFinds += findChanges(flat, search).empty() ? 0 : 1;
    const size_t first = 1 + seed % (length - 1);
    const size_t odd = 1 + seed % (length - 2);
    expect(ChangeKind::step, first, [&](size_t i) { return i >= first ? onePercent : 0; });
    expect(ChangeKind::creep, {},
           [&](size_t i) { return 2 * onePercent * static_cast<double>(i) / length; });
    expect(ChangeKind::outlier, odd, [&](size_t i) { return i == odd ? 3 * onePercent : 0; });
    expect(ChangeKind::bimodal, {},
           [&](size_t i) { return scrambled(seed * length + i) % 3 == 0 ? 3 * onePercent : 0; });
  }
  fmt::print("history, {}: of {} series, {} false finds", noise.name, series, falseFinds);
  for (const auto& [kind, count] : found) fmt::print(", {} {}", count, nameOf(kind));
  fmt::print("\n");
  return found.size() == 4 && falseFinds < series / 100 * 5 &&
         std::ranges::all_of(found,
                             [](const auto& each) { return each.second >= series / 100 * 95; });
}

bool allHold(int nights, std::string_view wanted) {
  const Noise quiet{"quiet", 0.001, 0.002, 0.0005, 0.0003, 1};
  const auto isWanted = [&](const Noise& noise) {
    return std::string_view(noise.name).find(wanted) != std::string_view::npos;
  };
  bool holds = true;
  for (const Noise& noise : {quiet, {"quiet, two baselines", 0.001, 0.002, 0.0005, 0.0003, 1, 2}})
    holds = (!isWanted(noise) || gateHolds(noise, nights, 0.95, 0.01)) && holds;
  for (const Noise& noise : {Noise{"noisy rounds", 0.01, 0.01, 0.001, 0.001, 1},
                             {"noisy nights", 0.002, 0.01, 0.005, 0.001},
                             {"all cases move together", 0.002, 0.005, 0.001, 0.005},
                             {"one baseline", 0.005, 0.005, 0, 0, 1, 1}})
    holds = (!isWanted(noise) || gateHolds(noise, nights, 0, 0.05)) && holds;
  for (const Noise& noise : {quiet, {"noisier", 0.002, 0.01, 0.0005, 0.001}})
    holds = (!isWanted(noise) || historyHolds(noise)) && holds;
  return holds;
}

}  // namespace
}  // namespace pyro

// NOLINTNEXTLINE(bugprone-exception-escape): an exception is a failure too.
int main(int count, char** words) {
  const int usualNights = pyro::environmentVariable("PYROBENCH_LONG_TESTS") ? 1010 : 300;
  return pyro::allHold(count > 1 ? std::stoi(words[1]) : usualNights, count > 2 ? words[2] : "")
             ? 0
             : 1;
}

#include "analysis/time_gate.hpp"

#include <algorithm>
#include <cmath>

namespace pyro {
namespace {

// Two runs on a GPU seldom differ by this much, however noisy their rounds are.
constexpr double beyondUsualNoise = 0.1;

// One way to look at the rounds. Paired, `after` holds their differences and `before` is empty.
struct View {
  Moments after;
  std::vector<Moments> before{};
};

std::vector<View> viewsOf(const RoundTimes& after, std::vector<RoundTimes> runs) {
  std::vector<View> views{{momentsOfRounds(after), std::vector<Moments>(runs.size())}};
  std::ranges::transform(runs, views[0].before.begin(), momentsOfRounds);
  runs.push_back(after);
  std::vector<std::vector<double>> paired = pairRounds(runs);
  if (paired.empty()) return views;
  std::vector<double> differences = paired.back();
  paired.pop_back();
  for (const std::vector<double>& run : paired) {
    for (size_t i = 0; i < run.size(); ++i)
      differences[i] -= run[i] / static_cast<double>(paired.size());
  }
  views.push_back({momentsOf(differences)});
  return views;
}

// A few rounds can agree by luck, and --until stops just when they do. So they count as no steadier
// than `floor`, the variance that more rounds have shown. `otherError` rests on those same rounds.
Estimate withFloor(Estimate change, const Moments& few, double floor, double otherError,
                   double freedom) {
  return change.addError(floor / few.count + otherError, freedom)
      .addError(std::max(0.0, few.variance - floor) / few.count, few.count - 1);
}

class Judge {
 public:
  Judge(const std::vector<RoundTimes>& before, const TimeGate& gate)
      : gate_(gate), nights_(static_cast<double>(before.size())), spread_(spreadOf(before)) {
    const NightNoise& noise = gate.nightNoise;
    excess_ = std::max(
        0.0, momentsOf(spread_.means).variance - spread_.explained - noise.common - noise.own);
  }

  TimeJudgement judge(const View& view) const {
    const Estimate change = changeIn(view);
    const double size = change.value();
    if (!change.hasError()) return {.change = size};
    // Where nights can be told apart, a quarter of the risk is shared among the two views of each
    // time. The night as a whole gets far less, because it only has to lift the unluckiest of all
    // the times over its bound. The rest is a reserve, since a few nights tell the noise only
    // roughly.
    const double commonRisk = alarmRisk / 100;
    const double ownRisk = nights_ > 1 ? alarmRisk / 4 : alarmRisk;
    const double risk = ownRisk / 2 / static_cast<double>(gate_.comparisons);
    const double wide = marginOf(view, risk, commonRisk);
    if (std::abs(size) > std::max(gate_.threshold, wide))
      return {size > 0 ? Verdict::regressed : Verdict::improved, size, wide};
    // The other cases show how far tonight has moved them all, so that need not be guessed.
    if (const std::optional<NightShift>& shift = gate_.shift; shift && nights_ > 1) {
      const double apart = std::max(shift->size, 0.0) + shift->widening * ownMarginOf(view, risk);
      if (size > std::max(gate_.threshold + std::max(shift->size, 0.0), apart))
        return {Verdict::regressed, size, apart};
    }
    const double narrow = marginOf(view, missRisk, missRisk);
    if (size + narrow < gate_.threshold) return {Verdict::unchanged, size, narrow};
    return {Verdict::inconclusive, size, size > gate_.threshold ? wide : narrow};
  }

  bool isProbablySlower(const View& view) const {
    const Estimate change = changeIn(view);
    // One round shows no noise. On a software device, a short frame's may be several times off.
    if (!change.hasError())
      return change.value() > (gate_.unseenNoise > 0 ? std::log(10) : beyondUsualNoise);
    // More rounds cannot settle a doubt that comes from the noise between nights, so such a doubt
    // must be rarer. The noise of a software device must be exceeded several times.
    const double risk = nights_ > 1 ? suspicionRisk / 10 : suspicionRisk;
    return change.value() - 3 * gate_.unseenNoise >
           marginOf(view, risk / static_cast<double>(gate_.suspects), risk);
  }

 private:
  // Fewer than five nights count as five. Student's tails for two would be so long that a second
  // night hid changes that the first alone, whose noise is taken as none, would have shown.
  double nightFreedom() const { return std::max(nights_ - 1, 4.0); }
  // A night's noise enters once for the new run, and averaged over the earlier ones.
  double nightShare() const { return nights_ > 1 ? 1 + 1 / nights_ : 0; }

  // With the error of the rounds.
  Estimate changeOverRounds(const View& view) const {
    const Spread old = spreadOfUnpaired(view.before);
    const Estimate change(view.after.mean - momentsOf(old.means).mean);
    const Moments& now = view.after;
    if (nights_ == 1) {
      if (view.before.empty()) return meanOf(now);
      const auto [fewer, more] = std::ranges::minmax(now, view.before[0], {}, &Moments::count);
      if (fewer.count == more.count) return differenceOfMeans(now, view.before[0]);
      return withFloor(change, fewer, more.variance, more.variance / more.count, more.count - 1);
    }
    if (view.before.empty())
      return withFloor(change, now, spread_.perRound * nightShare(), 0, spread_.freedom);
    return withFloor(change, now, old.perRound, old.explained / nights_,
                     std::max(old.freedom, 1.0));
  }

  // With the error of the rounds, and with how much a usual case moves by itself between nights.
  Estimate changeIn(const View& view) const {
    constexpr double asIfKnown = 1e6;
    // Cases differ in their noise, so however many are pooled, the pool is no surer than this.
    constexpr double mostPooledFreedom = 15;
    return changeOverRounds(view)
        .addError(gate_.nightNoise.own * nightShare(),
                  std::clamp(gate_.nightNoise.ownFreedom, 4.0, mostPooledFreedom))
        .addError(gate_.unseenNoise * gate_.unseenNoise, asIfKnown);
  }

  // For a variance that only the few nights show. Student's tails allow for many times the noise
  // that was seen, so one night that was 0.7% off would hide a slowdown of 5%. A GPU's nights
  // hardly differ by that much. So the margin ends at 4.5 times the noise, or at `usual` if that is
  // more.
  double marginOfNights(double variance, double risk, double usual = INFINITY) const {
    const double noise = std::sqrt(variance * nightShare());
    return std::min(studentQuantile(risk, nightFreedom()) * noise, std::max(usual, 4.5 * noise));
  }

  // One-sided, without the noise that all cases share.
  double ownMarginOf(const View& view, double risk) const {
    Estimate change = changeIn(view);
    const double most = std::hypot(change.margin(2 * risk), marginOfNights(excess_, risk, 0.015));
    return std::min(most, change.addError(excess_ * nightShare(), nightFreedom()).margin(2 * risk));
  }

  // What all cases share has its own risk, since it is drawn once for the whole night.
  double marginOf(const View& view, double risk, double commonRisk) const {
    const double own = ownMarginOf(view, risk);
    const double common = gate_.nightNoise.common;
    return std::min(std::hypot(own, marginOfNights(common, commonRisk)),
                    own + marginOfNights(common, commonRisk, 0.02));
  }

  const TimeGate& gate_;
  double nights_;
  Spread spread_;
  double excess_ = 0;  // this case's variance between nights, beyond that of the others
};

// Whether each new round is slower than each old one, and they are too many for that to be chance.
// Unlike Student's test, it is not blunted by one round that is far off.
bool isSlowerInEveryRound(const RoundTimes& after, const std::vector<RoundTimes>& nights,
                          double change, const TimeGate& gate) {
  // Where nights differ by more than their rounds do, the slowest night is so in every round.
  if (gate.unseenNoise > 0 || (nights.size() > 1 && change < beyondUsualNoise)) return false;
  RoundTimes before;
  for (const RoundTimes& night : nights) before.insert(before.end(), night.begin(), night.end());
  auto chance = static_cast<double>(gate.suspects);
  for (size_t i = 1; i <= after.size(); ++i)
    chance *= static_cast<double>(i) / static_cast<double>(before.size() + i);
  return chance <= suspicionRisk && std::ranges::min(after, {}, &RoundTime::value).value >
                                        std::ranges::max(before, {}, &RoundTime::value).value;
}

TimeJudgement judgeTogether(const RoundTimes& after, const std::vector<RoundTimes>& before,
                            const TimeGate& gate) {
  const Judge judge(before, gate);
  const std::vector<View> views = viewsOf(after, before);
  std::vector<TimeJudgement> judgements;
  judgements.reserve(views.size());
  for (const View& view : views) judgements.push_back(judge.judge(view));
  TimeJudgement clearest = std::ranges::min(judgements, {}, [](const TimeJudgement& each) {
    return std::tuple(each.verdict == Verdict::inconclusive, each.verdict, each.margin);
  });
  // The first view has all the rounds, also those that were added to settle it.
  clearest.isProbablySlower =
      clearest.verdict == Verdict::inconclusive && judgements.front().change > gate.threshold &&
      (std::ranges::any_of(views, [&](const View& each) { return judge.isProbablySlower(each); }) ||
       isSlowerInEveryRound(after, before, judgements.front().change, gate));
  return clearest;
}

// What the accepted night would say alone, if each later night alone bears that out.
std::optional<TimeJudgement> judgeNightByNight(const RoundTimes& after,
                                               const std::vector<RoundTimes>& before,
                                               TimeGate gate) {
  gate.nightNoise = {};
  const TimeJudgement first = judgeTogether(after, {before.front()}, gate);
  if (first.verdict == Verdict::inconclusive) return std::nullopt;
  const auto bearsItOut = [&](const RoundTimes& night) {
    const TimeJudgement later = judgeTogether(after, {night}, gate);
    // A later night may have crept part of the way, so any change in the same direction will do.
    return first.verdict == Verdict::unchanged ? later.verdict == Verdict::unchanged
                                               : later.change * first.change > 0;
  };
  const bool isBorneOut = std::all_of(before.begin() + 1, before.end(), bearsItOut);
  return isBorneOut ? std::optional(first) : std::nullopt;
}

}  // namespace

TimeJudgement judgeTime(const RoundTimes& after, const std::vector<RoundTimes>& before,
                        const TimeGate& gate) {
  const TimeJudgement together = judgeTogether(after, before, gate);
  // Two or three nights tell the noise so roughly that together they would decide less than one.
  const bool areFew = before.size() == 2 || before.size() == 3;
  if (!areFew || together.verdict != Verdict::inconclusive) return together;
  return judgeNightByNight(after, before, gate).value_or(together);
}

std::optional<int> roundsToSettle(const RoundTimes& after, const std::vector<RoundTimes>& before,
                                  const TimeGate& gate) {
  // One round says nothing of the spread, so the advice is the usual number.
  if (!judgeTime(after, before, gate).margin) return 5;
  const Judge judge(before, gate);
  std::vector<View> views = viewsOf(after, before);
  for (const int rounds : {5, 8, 10, 15, 20, 30, 50, 100, 200, 500, 1000}) {
    if (rounds <= std::ssize(after)) continue;
    for (View& view : views) {
      view.after.count = rounds;
      if (view.before.size() == 1)
        view.before[0].count = std::max<double>(view.before[0].count, rounds);
      if (judge.judge(view).verdict != Verdict::inconclusive) return rounds;
    }
  }
  return std::nullopt;
}

}  // namespace pyro

#include "tune/matrix_search.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "record/statistics.hpp"
#include "tune/confirmation.hpp"

namespace pyro::tune {
namespace {

struct Entrant {
  const Case* subject;
  bool isTried = false;
  std::optional<double> searchMs{};  // none unless it is right
  std::vector<double> finalMs{};
  std::vector<OutputRecord> outputs{};
};

int settingsApart(const Case& first, const Case& second) {
  int count = first.sections != second.sections ? 1 : 0;
  for (const auto& [name, value] : first.settings.items())
    count += value != second.settings[name] ? 1 : 0;
  return count;
}

// Those that are right, the fastest first.
std::vector<Entrant*> ranked(std::vector<Entrant>& entrants) {
  std::vector<Entrant*> right;
  for (Entrant& each : entrants) {
    if (each.searchMs) right.push_back(&each);
  }
  std::ranges::stable_sort(right, {}, &Entrant::searchMs);
  return right;
}

std::vector<Entrant*> nextToTry(std::vector<Entrant>& entrants) {
  // Each batch costs the start of a process.
  constexpr size_t batch = 12;
  const std::vector<Entrant*> leaders = ranked(entrants);
  const Case& best = *(leaders.empty() ? entrants.front() : *leaders.front()).subject;
  std::multimap<int, Entrant*> open;
  for (Entrant& each : entrants) {
    if (!each.isTried) open.emplace(settingsApart(*each.subject, best), &each);
  }
  std::vector<Entrant*> next;
  for (auto each = open.begin(); each != open.end() && next.size() < batch; ++each)
    next.push_back(each->second);
  return next;
}

std::vector<std::optional<TrialResult>> takeEach(TrialRunner& runner,
                                                 const std::vector<Entrant*>& entrants,
                                                 TrialKind kind, const std::string& phase) {
  std::vector<Trial> trials;
  trials.reserve(entrants.size());
  for (const Entrant* each : entrants) trials.push_back(trialOf(kind, phase, *each->subject, {}));
  return runner.take(trials);
}

void searchEntrants(TrialRunner& runner, std::vector<Entrant>& entrants) {
  // The first goes alone, since the others may be checked against it.
  for (std::vector<Entrant*> batch{entrants.data()}; !batch.empty() && !runner.wasCutShort();
       batch = nextToTry(entrants)) {
    const auto results = takeEach(runner, batch, TrialKind::accuracy, "search");
    for (size_t i = 0; i < batch.size(); ++i) {
      const TrialResult result = results[i].value_or(TrialResult{});
      batch[i]->isTried = results[i].has_value();
      batch[i]->searchMs = result.ms;
      batch[i]->outputs = result.outputs;
      if (batch[i] == entrants.data() &&
          (result.outcome == Outcome::failed || result.outcome == Outcome::hung))
        throw DeviceError("the first variant, {}, does not run: {}; put one that does first",
                          batch[i]->subject->variant, result.reason);
    }
  }
}

// Takes out those whose pass proves nothing, and returns the reason for one of them.
std::string dropDoubtful(std::vector<Entrant>& entrants) {
  codec::Named<std::vector<OutputRecord>> outputs;
  for (const Entrant& each : entrants) outputs.emplace_back(each.subject->variant, each.outputs);
  const std::map<std::string, std::string> doubts = doubtsOnReferences(outputs);
  std::string reason;
  for (Entrant& each : entrants) {
    const auto doubt = doubts.find(each.subject->variant);
    if (doubt == doubts.end() || !each.searchMs) continue;
    each.searchMs.reset();
    if (reason.empty()) reason = fmt::format("{} is unchecked: {}", doubt->first, doubt->second);
  }
  return reason;
}

void timeAgain(TrialRunner& runner, const std::vector<Entrant*>& finalists, int rounds) {
  std::string names;
  for (const Entrant* each : finalists) names += each->subject->name;
  for (int round = 1; round <= rounds; ++round) {
    // A time depends a little on what ran before it, so each gets every place.
    std::vector<Entrant*> order = finalists;
    std::rotate(order.begin(), order.begin() + round % std::ssize(order), order.end());
    const auto results =
        takeEach(runner, order, TrialKind::frame,
                 fmt::format("confirm {} {}", round, hashText(names).substr(0, 6)));
    if (std::ranges::any_of(results, [](const auto& result) { return !result; })) return;
    for (size_t i = 0; i < order.size(); ++i)
      order[i]->finalMs.push_back(results[i].value_or(TrialResult{}).ms.value_or(codec::unbounded));
  }
}

}  // namespace

MatrixTuning tuneMatrix(TrialRunner& runner, const std::vector<Case>& cases, int rounds) {
  std::vector<Entrant> entrants;
  entrants.reserve(cases.size());
  for (const Case& subject : cases) entrants.push_back({&subject});
  runner.beginStage(0, 0.7);
  searchEntrants(runner, entrants);
  MatrixTuning tuning{
      .tried = static_cast<size_t>(std::ranges::count(entrants, true, &Entrant::isTried)),
      .doubt = dropDoubtful(entrants)};

  std::vector<Entrant*> finalists = ranked(entrants);
  if (finalists.empty()) return tuning;
  Entrant* standard = std::ranges::min(finalists);
  constexpr size_t mostLeaders = 3;
  std::erase(finalists, standard);
  finalists.resize(std::min(finalists.size(), mostLeaders));
  finalists.insert(finalists.begin(), standard);
  runner.beginStage(0.7, 1);
  timeAgain(runner, finalists, rounds);

  const auto msOf = [](const Entrant* each) {
    return each->finalMs.empty() ? each->searchMs.value_or(0) : median(each->finalMs);
  };
  const Entrant* winner = standard;
  for (const Entrant* each : finalists) {
    if (isConfirmedGain(standard->finalMs, each->finalMs) && msOf(each) < msOf(winner))
      winner = each;
  }
  for (const Entrant* each : finalists) {
    const bool confirmed = isConfirmedGain(standard->finalMs, each->finalMs);
    tuning.finalists.rows.push_back(
        {each->subject->variant, rounded(msOf(each), 4),
         each == standard ? "" : fmt::format("{:.1f}%", 100 * (1 - msOf(each) / msOf(standard))),
         each == winner     ? "chosen"
         : each == standard ? "the first that is right"
         : confirmed        ? "confirmed"
                            : "not confirmed"});
  }
  tuning.winner = winner->subject;
  return tuning;
}

}  // namespace pyro::tune

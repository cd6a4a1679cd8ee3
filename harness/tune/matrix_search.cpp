#include "tune/matrix_search.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "record/statistics.hpp"
#include "tune/candidates.hpp"
#include "tune/confirmation.hpp"

namespace pyro::tune {
namespace {

struct TriedVariant {
  const Case* subject;
  bool isTried = false;
  std::optional<double> searchMs{};  // none unless it is right
  std::vector<double> finalMs{};
  std::vector<OutputRecord> outputs{};
};

int differingSettings(const Case& first, const Case& second) {
  int count = first.sections != second.sections ? 1 : 0;
  for (const auto& [name, value] : first.settings.items())
    count += value != second.settings[name] ? 1 : 0;
  return count;
}

// Those that are right, the fastest first.
std::vector<TriedVariant*> ranked(std::vector<TriedVariant>& variants) {
  std::vector<TriedVariant*> right;
  for (TriedVariant& each : variants) {
    if (each.searchMs) right.push_back(&each);
  }
  std::ranges::stable_sort(right, {}, &TriedVariant::searchMs);
  return right;
}

std::vector<TriedVariant*> nextToTry(std::vector<TriedVariant>& variants) {
  // Each batch costs the start of a process.
  constexpr size_t batch = 12;
  const std::vector<TriedVariant*> leaders = ranked(variants);
  const Case& best = *(leaders.empty() ? variants.front() : *leaders.front()).subject;
  std::multimap<int, TriedVariant*> open;
  for (TriedVariant& each : variants) {
    if (!each.isTried) open.emplace(differingSettings(*each.subject, best), &each);
  }
  std::vector<TriedVariant*> next;
  for (auto each = open.begin(); each != open.end() && next.size() < batch; ++each)
    next.push_back(each->second);
  return next;
}

std::vector<Trial> trialsOf(const std::vector<TriedVariant*>& variants, TrialKind kind,
                            const std::string& phase) {
  std::vector<Trial> trials;
  trials.reserve(variants.size());
  for (const TriedVariant* each : variants)
    trials.push_back(trialOf(kind, phase, *each->subject, {}));
  return trials;
}

void searchVariants(TrialRunner& runner, std::vector<TriedVariant>& variants) {
  // The first goes alone, since the others may be checked against it.
  for (std::vector<TriedVariant*> batch{variants.data()}; !batch.empty() && !runner.wasCutShort();
       batch = nextToTry(variants)) {
    const auto results = runner.take(trialsOf(batch, TrialKind::accuracy, "search"));
    for (size_t i = 0; i < batch.size(); ++i) {
      const TrialResult result = results[i].value_or(TrialResult{});
      batch[i]->isTried = results[i].has_value();
      batch[i]->searchMs = result.ms;
      batch[i]->outputs = result.outputs;
      if (batch[i] == variants.data() &&
          (result.outcome == Outcome::failed || result.outcome == Outcome::hung))
        throw DeviceError("the first variant, {}, does not run: {}; put one that does first",
                          batch[i]->subject->variant, result.reason);
    }
  }
}

// Takes out those whose pass proves nothing, and returns the reason for one of them.
std::string dropDoubtful(std::vector<TriedVariant>& variants, const WorkloadInfo& workload) {
  codec::Named<std::vector<OutputRecord>> outputs;
  for (const TriedVariant& each : variants)
    outputs.emplace_back(each.subject->variant, each.outputs);
  const std::map<std::string, std::string> doubts = doubtsOnReferences(outputs, workload);
  std::string reason;
  for (TriedVariant& each : variants) {
    const auto doubt = doubts.find(each.subject->variant);
    if (doubt == doubts.end() || !each.searchMs) continue;
    each.searchMs.reset();
    if (reason.empty()) reason = fmt::format("{} is unchecked: {}", doubt->first, doubt->second);
  }
  return reason;
}

void timeAgain(TrialRunner& runner, const std::vector<TriedVariant*>& finalists, int rounds) {
  std::string names;
  for (const TriedVariant* each : finalists) names += each->subject->name;
  for (int round = 1; round <= rounds; ++round) {
    const std::string phase = fmt::format("confirm {} {}", round, hashText(names).substr(0, 6));
    const RivalResults results =
        takeRound(runner, {trialsOf(finalists, TrialKind::frame, phase)}, round).front();
    if (std::ranges::any_of(results, [](const auto& result) { return !result; })) return;
    for (size_t i = 0; i < finalists.size(); ++i)
      finalists[i]->finalMs.push_back(
          results[i].value_or(TrialResult{}).ms.value_or(codec::unbounded));
  }
}

}  // namespace

MatrixTuning tuneMatrix(TrialRunner& runner, const std::vector<Case>& cases, int rounds) {
  std::vector<TriedVariant> variants;
  variants.reserve(cases.size());
  for (const Case& subject : cases) variants.push_back({&subject});
  runner.beginStage(0, 0.7);
  searchVariants(runner, variants);
  MatrixTuning tuning{
      .tried = static_cast<size_t>(std::ranges::count(variants, true, &TriedVariant::isTried)),
      .doubt = dropDoubtful(variants, *runner.scenario().workload)};

  std::vector<TriedVariant*> finalists = ranked(variants);
  if (finalists.empty()) return tuning;
  TriedVariant* standard = std::ranges::min(finalists);
  constexpr size_t mostLeaders = 3;
  std::erase(finalists, standard);
  finalists.resize(std::min(finalists.size(), mostLeaders));
  finalists.insert(finalists.begin(), standard);
  runner.beginStage(0.7, 1);
  timeAgain(runner, finalists, rounds);

  const auto msOf = [](const TriedVariant* each) {
    return each->finalMs.empty() ? each->searchMs.value_or(0) : median(each->finalMs);
  };
  const TriedVariant* winner = standard;
  for (const TriedVariant* each : finalists) {
    if (isConfirmedGain(standard->finalMs, each->finalMs) && msOf(each) < msOf(winner))
      winner = each;
  }
  for (const TriedVariant* each : finalists) {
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

#include "cli/night.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/ci.hpp"
#include "cli/console.hpp"
#include "cli/runs.hpp"
#include "cli/workloads.hpp"
#include "record/folder.hpp"
#include "record/series.hpp"
#include "report/comparison.hpp"
#include "report/history_tables.hpp"
#include "report/html.hpp"

namespace pyro::cli {
namespace {

// Another runner holds the store for seconds, and a night that was measured is worth a long wait.
constexpr double patienceWithNightInHand = 600;

template <class Test>
bool anyCaseOf(const std::vector<Run>& runs, Test test) {
  return std::ranges::any_of(runs,
                             [&](const Run& run) { return std::ranges::any_of(run.cases, test); });
}

}  // namespace

Night::Night(const Path& store, const Path& folder, const std::vector<Scenario>& given,
             const Gate& gate, CaseFlags edits)
    : runs_(loadRuns({folder})),
      scope_(runs_, given),
      store_(store, patienceWithNightInHand),
      folder_(folder),
      gate_(gate),
      edits_(std::move(edits)),
      branch_(branchOf(runs_.front().header.labels)) {
  edits_.fitTo(scope_.scenarios());
  baseline_ = loadBaseline(store_, runs_.front(), scope_, edits_, gate_);
}

size_t Night::rounds() const {
  size_t count = 0;
  for (const Run& run : runs_) {
    for (const CaseRecord& record : run.cases) count += record.rounds.size();
  }
  return count;
}

Comparison Night::compare() {
  Comparison comparison = gate_.compare(baseline_.runs, runs_);
  std::ranges::copy(baseline_.notices, std::back_inserter(comparison.notices));
  const std::set<std::string>& absent = baseline_.absentCases;
  if (mayHaveBeenRenamed()) {
    for (const std::string& name : absent) comparison.addMissing(name, adviceOnLostScenario);
  } else if (!absent.empty()) {
    comparison.notices.push_back("these were accepted with this suite, and did not run: " +
                                 someOf({absent.begin(), absent.end()}));
  }
  return comparison;
}

bool Night::mayHaveBeenRenamed() const {
  const auto isNew = [&](const Run& run) {
    return !run.cases.empty() && std::ranges::none_of(baseline_.runs, [&](const Run& old) {
      return old.header.scenario.name == run.header.scenario.name;
    });
  };
  return !baseline_.absentCases.empty() && std::ranges::any_of(runs_, isNew);
}

std::vector<std::string> Night::casesToRetime() {
  if (baseline_.runs.empty()) return {};
  const std::vector<std::string> suspects = compare().casesToRetime();
  std::vector<std::string> names;
  for (const Run& run : runs_) {
    for (const CaseRecord& record : run.cases) {
      const auto rounds = static_cast<int>(record.rounds.size());
      if (std::ranges::count(suspects, record.subject.name) > 0 &&
          roundsAfterRetiming(rounds, run.header.scenario.measure) > rounds)
        names.push_back(record.subject.name);
    }
  }
  return names;
}

void Night::keepAndWriteTrend() {
  warnOfEach(baseline_.skipped);
  for (const Run& run : runs_) store_.addNight(run);
  if (!edits_.isEmpty()) {
    for (StoredNight& night : store_.nights()) {
      if (night.isOf(model_, branch_)) edits_.editHistory(night.cases);
    }
  }
  store_.save();

  std::set<std::string> scenarios;
  for (const Run& run : runs_) scenarios.insert(run.header.scenario.name);
  const auto isTonights = [&](const ListedCase& each) { return scenarios.contains(each.scenario); };
  std::vector<Path> folders;
  for (const StoredNight& night : store_.nights()) {
    // One that cannot be read is included, so that it gets its warning.
    if (!night.fault.empty() ||
        (night.isOf(model_, branch_) &&
         (night.cases.empty() || std::ranges::any_of(night.cases, isTonights))))
      folders.push_back(night.folder);
  }
  std::vector<Run> nights = loadIntactRuns(folders);
  arrangeByTime(nights);
  Ledger files = filesOfRun(folder_);
  const WriteWatch recording = files.record();
  writeFile(folder_ / "trend.html", htmlReport(nights));
  writeFile(folder_ / "history.csv", historyTable(nights, findHistory(pointersTo(nights))).csv());
}

ExitCode Night::accept(ExitCode outcome) {
  keepAndWriteTrend();
  const bool isWrong = anyCaseOf(runs_, &CaseRecord::failedCheck);
  if (isWrong || outcome != success || !anyCaseOf(runs_, &CaseRecord::isTimed)) {
    summarize(fmt::format(
        "## pyrobench: not accepted, because {}. The baseline stays.",
        isWrong ? "a case fails its check" : "a case or a budget failed, or no case is ok"));
    return outcome != success ? outcome : isWrong ? checkFailed : couldNotRun;
  }
  const std::string heading =
      fmt::format("accepted as the first night of a new baseline{}{}",
                  scope_.isWhole() ? "" : " for the cases that ran",
                  branch_.empty() ? "" : ", on " + escapeMarkdown(branch_) + " only");
  std::string summary = "## pyrobench: " + heading;
  try {
    if (!baseline_.runs.empty()) {
      const Comparison comparison = compare();
      gate_.publish(comparison, folder_ / "gate", heading);
      summary = comparisonMarkdown(comparison, heading);
    }
  } catch (const InputError& error) {
    summary += "\n\nIt cannot be compared with the old one: " + escapeMarkdown(error.what());
  }
  try {
    replaceBaseline();
  } catch (const WriteError&) {
    removeComparison(folder_ / "gate");
    throw;
  }
  summarize(summary);
  if (!canAllBeGated())
    summarize(
        "Its times are too uncertain to gate at this threshold. Accept a run with more --rounds "
        "or --max-rounds.");
  return success;
}

void Night::replaceBaseline() {
  const auto isCovered = [&](const ListedCase& each) { return scope_.covers(each); };
  for (StoredNight& night : store_.baseline()) {
    if (night.isOf(model_, branch_)) std::erase_if(night.cases, isCovered);
  }
  store_.retireUnreadable();
  // A branch's first accept may be of some cases only. The others then keep the baseline that they
  // had.
  std::vector<Run> kept;
  kept.reserve(baseline_.loans.size());
  for (Baseline::Loan& loan : baseline_.loans) {
    std::erase_if(loan.cases, isCovered);
    if (loan.cases.empty()) continue;
    const Run& run = kept.emplace_back(loadFinishedRun(loan.folder, findWorkload));
    if (run.header.device.model().isSameAs(model_))
      store_.addToBaseline(run, {loan.cases, branch_});
  }
  for (const Run& run : runs_)
    store_.addToBaseline(run,
                         {listOfCases(run.header.scenario.name, run.header.caseNames), branch_});
  store_.save();
}

ExitCode Night::judge(ExitCode outcome, bool wasRetimed) {
  if (baseline_.runs.empty()) {
    if (!gate_.allowsOtherModels()) requireBaselineFor(store_, model_);
    keepAndWriteTrend();
    summarize("## pyrobench: there is no baseline. Run once with --accept.");
    return badInput;
  }
  const Comparison comparison = compare();
  keepAndWriteTrend();
  const std::string verdict = nameOf(comparison.verdict);
  gate_.publish(comparison, folder_ / "gate", verdict);
  summarize(comparisonMarkdown(comparison, verdict));
  if (comparison.verdict == Verdict::inconclusive)
    annotate("The night is inconclusive: " + tally(comparison));
  ExitCode code = gate_.exitCodeOf(comparison);
  if (code != checkFailed && outcome != success) code = outcome;
  if (code == success && comparison.judged() == 0) code = inconclusive;
  const bool isWhole = growBaseline(comparison, code == success && !wasRetimed);
  return code == success && !isWhole ? inconclusive : code;
}

bool Night::growBaseline(const Comparison& comparison, bool isQuiet) {
  std::map<std::string, Verdict> verdicts;
  for (const CaseComparison& each : comparison.cases) verdicts[each.name] = each.verdict;
  const bool hasNewCases =
      std::ranges::count(comparison.cases, Verdict::added, &CaseComparison::verdict) > 0;
  if (hasNewCases && !baseline_.skipped.empty()) {
    summarize(
        "The baseline of the new cases may be in a night that is damaged. Repair or remove it, or "
        "accept them.");
    return false;
  }
  if (mayHaveBeenRenamed()) return true;
  std::vector<std::string> ungated;
  std::vector<std::string> joined;
  std::vector<std::string> keptOut;
  for (const Run& run : runs_) {
    const std::string& scenario = run.header.scenario.name;
    if (!baseline_.isAccepted || baseline_.borrowedScenarios.contains(scenario)) {
      std::ranges::copy_if(
          run.header.caseNames, std::back_inserter(ungated),
          [&](const std::string& name) { return verdicts[name] == Verdict::added; });
      continue;
    }
    // Any other night would count as noise between nights, and blunt the gate for good.
    const bool isUnchanged =
        std::ranges::all_of(run.header.caseNames, [&](const std::string& name) {
          return verdicts[name] == Verdict::unchanged || verdicts[name] == Verdict::added;
        });
    if (isQuiet && !isUnchanged) keptOut.push_back(scenario);
    std::vector<std::string> cases;
    for (const CaseRecord& record : run.cases) {
      const std::string& name = record.subject.name;
      const size_t nights = baseline_.ownNights[name];
      const bool isNew = verdicts[name] == Verdict::added && record.isTimed();
      if (isNew) joined.push_back(name);
      if (isNew || (isQuiet && isUnchanged && nights > 0 && nights < Store::baselineNights))
        cases.push_back(name);
    }
    store_.addToBaseline(run, {listOfCases(scenario, cases), branch_});
  }
  store_.save();
  if (!joined.empty()) summarize("New in the baseline: " + escapeMarkdown(someOf(joined)) + ".");
  if (!ungated.empty()) {
    summarize("These are new, and are not gated until they run on a branch that was accepted: " +
              escapeMarkdown(someOf(ungated)) + ".");
    annotate("New cases cannot join the baseline, because this branch was not accepted.");
  }
  if (!keptOut.empty()) {
    summarize(fmt::format(
        "This night passes, but not all of {} is unchanged, so that stays out of the baseline. "
        "After a gain or a new driver, look at the results and accept again.",
        escapeMarkdown(someOf(keptOut))));
  }
  return true;
}

bool Night::canAllBeGated() const {
  const CompareOptions options = gate_.options();
  return !anyCaseOf(runs_, [&](const CaseRecord& record) {
    return record.isTimed() && !canBeGated(record, options.thresholdPercent, options.floorMs);
  });
}

}  // namespace pyro::cli

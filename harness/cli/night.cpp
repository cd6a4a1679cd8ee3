#include "cli/night.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/ci.hpp"
#include "cli/console.hpp"
#include "cli/runs.hpp"
#include "cli/workloads.hpp"
#include "record/folder.hpp"
#include "report/comparison.hpp"
#include "report/history_tables.hpp"
#include "report/html.hpp"

namespace pyro::cli {

std::vector<Run> loadBaseline(const Store& store, const Gate& gate) {
  std::vector<Run> nights = loadIntactRuns(store.baseline());
  std::erase_if(nights, [&](const Run& night) {
    return gate.options().frames && std::ranges::any_of(night.cases, [&](const CaseRecord& record) {
             const auto fault = fileFault(night.folder, record);
             if (fault)
               warn(fmt::format("warning: {} is skipped: {}", night.folder.string(), *fault));
             return fault.has_value();
           });
  });
  return nights;
}

void Night::keepAndWriteTrend() const {
  store_.addNight(run_);
  std::vector<Run> nights = loadIntactRuns(store_.nights());
  arrangeByTime(nights);
  Ledger files = filesOfRun(run_.folder);
  const WriteWatch recording = files.record();
  writeFile(run_.folder / "trend.html", htmlReport(nights));
  writeFile(run_.folder / "history.csv",
            historyTable(nights, findHistory(pointersTo(nights))).csv());
}

ExitCode Night::accept(std::vector<Run>& baseline) const {
  keepAndWriteTrend();
  const bool isWrong = std::ranges::any_of(run_.cases, &CaseRecord::failedCheck);
  if (isWrong || outcome_ != success || std::ranges::none_of(run_.cases, &CaseRecord::isTimed)) {
    summarize(fmt::format(
        "## pyrobench: not accepted, because {}. The baseline stays.",
        isWrong ? "a case fails its check" : "a case or a budget failed, or no case is ok"));
    return outcome_ != success ? outcome_ : isWrong ? checkFailed : couldNotRun;
  }
  const std::string heading = "accepted as the first night of a new baseline";
  std::string summary = "## pyrobench: " + heading;
  try {
    if (!baseline.empty()) {
      const Comparison comparison = gate_.compare(baseline, run_);
      gate_.publish(comparison, run_.folder / "gate", heading);
      summary = comparisonMarkdown(comparison, heading);
    }
  } catch (const InputError& error) {
    summary += "\n\nIt cannot be compared with the old one: " + escapeMarkdown(error.what());
  }
  try {
    store_.replaceBaseline(run_);
  } catch (const WriteError&) {
    removeComparison(run_.folder / "gate");
    throw;
  }
  summarize(summary);
  if (!std::ranges::all_of(run_.cases, [&](const CaseRecord& each) { return isGateable(each); }))
    summarize(
        "Its times are too uncertain to gate at this threshold. Accept a run with more --rounds "
        "or --max-rounds.");
  return success;
}

ExitCode Night::judge(std::vector<Run>& baseline, bool wasRetimed) const {
  if (baseline.empty()) {
    keepAndWriteTrend();
    summarize("## pyrobench: there is no baseline. Run once with --accept.");
    return badInput;
  }
  const Comparison comparison = gate_.compare(baseline, run_);
  keepAndWriteTrend();
  const std::string verdict = nameOf(comparison.verdict);
  gate_.publish(comparison, run_.folder / "gate", verdict);
  summarize(comparisonMarkdown(comparison, verdict));
  if (comparison.verdict == Verdict::inconclusive)
    annotate("The night is inconclusive: " + tally(comparison));
  const ExitCode code = gate_.exitCodeOf(comparison);
  if (code == checkFailed) return code;
  if (outcome_ != success) return outcome_;
  if (code != success || comparison.judged() == 0) return inconclusive;

  // Any other night would count as noise between nights, and blunt the gate for good.
  if (std::ranges::count(comparison.cases, Verdict::unchanged, &CaseComparison::verdict) <
      std::ssize(comparison.cases)) {
    summarize(fmt::format(
        "This night passes, but not all of it is unchanged, so it stays out of the baseline ({} "
        "of {} nights). "
        "After a gain, a new case or a new driver, look at the frames and accept again.",
        baseline.size(), Store::baselineNights));
  } else if (!wasRetimed && baseline.size() < Store::baselineNights) {
    store_.addToBaseline(run_);
  }
  return success;
}

bool Night::isGateable(const CaseRecord& record) const {
  const CompareOptions options = gate_.options();
  return !record.isTimed() || canBeGated(record, options.thresholdPercent, options.floorMs);
}

}  // namespace pyro::cli

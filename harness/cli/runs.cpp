#include "cli/runs.hpp"

#include <fmt/core.h>

#include <set>

#include "analysis/claims.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/workloads.hpp"
#include "record/case_list.hpp"
#include "record/folder.hpp"
#include "record/suite.hpp"
#include "report/sections.hpp"

namespace pyro::cli {
namespace {

ExitCode outcomeOfRun(const Run& run) {
  for (const std::string& line : describeWrongCases(run)) warn(line);
  const auto count = [&](Status status) {
    return static_cast<size_t>(std::ranges::count(run.cases, status, &CaseRecord::status));
  };
  if (const size_t failed = count(Status::failed); failed > 0) {
    const CaseRecord& first = *std::ranges::find(run.cases, Status::failed, &CaseRecord::status);
    warn(fmt::format("{} failed ({}{}); `run --resume --out {}` tries again",
                     counted(failed, "case"), first.subject.name, failed > 1 ? " and more" : "",
                     run.folder.string()));
    return couldNotRun;
  }
  if (!run.cases.empty() && count(Status::skipped) == run.cases.size()) {
    warn("no case could run on this device: " + run.cases.front().reason());
    return couldNotRun;
  }
  ExitCode code = std::ranges::any_of(run.cases, &CaseRecord::failedCheck) ? checkFailed : success;
  for (const ClaimResult& result : testClaims(run)) {
    if (!result.breaksBudget()) continue;
    warn(fmt::format("a budget does not hold: {}: {}", result.claim.text, describeOutcome(result)));
    code = checkFailed;
  }
  return code;
}

}  // namespace

std::vector<Run> loadRuns(const std::vector<std::string>& folders) {
  std::vector<Run> runs;
  for (const std::string& given : folders) {
    for (const Path& folder : runFoldersIn(given)) {
      Run run = loadFinishedRun(folder, findWorkload);
      if (const std::optional<CaseListFile> listed = readCaseList(folder)) {
        std::ranges::move(withListedCases(run, listed->cases), std::back_inserter(runs));
      } else {
        runs.push_back(std::move(run));
      }
    }
  }
  return runs;
}

std::vector<Run> loadIntactRuns(const std::vector<Path>& folders) {
  std::vector<Run> runs;
  for (const Path& folder : folders) {
    try {
      std::ranges::move(loadRuns({folder}), std::back_inserter(runs));
    } catch (const InputError& error) {
      warn(fmt::format("warning: {} is skipped: {}", folder.string(), error.what()));
    }
  }
  return runs;
}

void arrangeByTime(std::vector<Run>& runs) {
  std::set<std::string> seen;
  std::erase_if(runs, [&](const Run& run) {
    const RunHeader& header = run.header;
    if (seen.insert(header.id + header.time + header.device.name + header.driver +
                    header.scenario.name)
            .second)
      return false;
    warn(run.folder.string() + " is a run that was already given; it is shown once");
    return true;
  });
  std::ranges::stable_sort(runs, {}, [](const Run& run) { return run.header.time; });
}

ExitCode outcomeOf(std::span<const Run> runs) {
  ExitCode worst = success;
  for (const Run& run : runs) worst = std::max(worst, outcomeOfRun(run));
  return worst;
}

}  // namespace pyro::cli

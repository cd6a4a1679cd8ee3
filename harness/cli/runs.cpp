#include "cli/runs.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "cli/console.hpp"
#include "record/folder.hpp"

namespace pyro::cli {

std::vector<Run> loadRuns(const std::vector<std::string>& folders) {
  std::vector<Run> runs;
  runs.reserve(folders.size());
  for (const std::string& folder : folders) runs.push_back(loadFinishedRun(folder));
  return runs;
}

ExitCode outcomeOf(const Run& run) {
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
  return success;
}

}  // namespace pyro::cli

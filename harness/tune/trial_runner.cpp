#include "tune/trial_runner.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "scenario/document.hpp"
#include "scenario/paths.hpp"

namespace pyro::tune {
namespace {

std::string keyOf(const Trial& trial) {
  return oneLine(trialCodec().write(trial));
}

std::string describe(const Trial& trial) {
  if (trial.grid == noGrid) return trial.phase + " " + trial.caseName;
  if (trial.kind != TrialKind::kernel)
    return fmt::format("{} at {}", trial.phase, gridName(trial.grid));
  const KernelChoice& choice = trial.choices.front();
  return fmt::format("{} {} {} at {}, group {}", trial.phase, trial.kernel,
                     nameOf(choice.precision), gridName(trial.grid), gridName(choice.group));
}

}  // namespace

TrialRunner::TrialRunner(Options options, const Scenario& scenario, Progress& progress)
    : options_(std::move(options)),
      scenario_(scenario),
      job_(scenarioWithFolderCodec({}).write(scenario)),
      resultCodec_(resultCodec(*scenario.workload)),
      progress_(progress),
      journal_(options_.journal) {
  Journal::replay(options_.journal, [&](const Node& entry) {
    note(trialCodec().decode(entry.member("trial")), resultCodec_.decode(entry.member("result")));
  });
}

void TrialRunner::note(const Trial& trial, const TrialResult& result) {
  known_[keyOf(trial)] = history_.size();
  history_.emplace_back(trial, result);
}

void TrialRunner::beginStage(double from, double to) {
  from_ = from;
  to_ = to;
}

std::vector<std::optional<TrialResult>> TrialRunner::take(const std::vector<Trial>& trials) {
  std::vector<const Trial*> open;
  bench::Batch batch{.kind = bench::WorkerKind::trials, .job = job_};
  for (const Trial& trial : trials) {
    if (known_.contains(keyOf(trial))) continue;
    open.push_back(&trial);
    batch.items.push_back(trialCodec().write(trial));
  }
  const auto finish = [&](size_t item, const TrialResult& result) {
    journal_.append(
        JsonObject{{"trial", batch.items[item]}, {"result", resultCodec_.write(result)}});
    note(*open[item], result);
    if (!result.reason.empty())
      progress_.notice(
          fmt::format("{}: {}: {}", describe(*open[item]), nameOf(result.outcome), result.reason));
  };
  batch.began = [&](size_t item) {
    progress_.update(
        from_ + (to_ - from_) * static_cast<double>(item) / static_cast<double>(open.size()),
        describe(*open[item]));
  };
  batch.finished = [&](size_t item, const Json& result) {
    finish(item, resultCodec_.decode(Node(result, "worker")));
  };
  batch.failed = [&](size_t item, const std::string& cause, bool hung) {
    finish(item, {hung ? Outcome::hung : Outcome::failed, cause});
  };
  batch.shouldStop = [&] {
    return options_.budgetSeconds && options_.sinceStart.seconds() > to_ * *options_.budgetSeconds;
  };
  bench::runBatch(batch, options_.deviceOptions, options_.device);

  std::vector<std::optional<TrialResult>> results;
  for (const Trial& trial : trials) {
    const auto found = known_.find(keyOf(trial));
    results.push_back(found == known_.end() ? std::nullopt
                                            : std::optional(history_[found->second].second));
    cutShort_ = cutShort_ || !results.back();
  }
  return results;
}

Table TrialRunner::trialsTable() const {
  Table table{{"kind", "phase", "case", "grid", "precision", "kernel", "group", "cells", "path",
               "settings", "status", "ms"}};
  const WorkloadInfo& workload = *scenario_.workload;
  for (const std::string& column : workload.trialColumns) table.addColumnIfNew(column);
  for (const auto& [trial, result] : history_) {
    Json row = resultCodec_.write(result);
    row.update(JsonObject{
        {"kind", nameOf(trial.kind)},
        {"phase", trial.phase},
        {"case", trial.caseName},
        {"grid", gridName(trial.grid)},
        {"precision", nameOf(trial.applyTo({}).precision())},
        {"kernel", trial.kernel},
        {"settings", oneLine(withoutDefaults(trial.settings, workload.defaultSettings()))},
        {"status", nameOf(result.outcome)}});
    if (trial.kind == TrialKind::kernel && !trial.choices.empty()) {
      const KernelChoice& choice = trial.choices.front();
      row.update(JsonObject{{"group", gridName(choice.group)},
                            {"cells", gridName(choice.cells)},
                            {"path", choice.path}});
    }
    if (!trial.sections.is_null()) row.update(shownValues(trial.sections, scenario_));
    table.addRecord(row);
  }
  if (dynamic_cast<const BuiltInKernels*>(&workload)) return table;
  for (const char* column : {"grid", "precision", "kernel", "group", "cells", "path"})
    table.dropColumn(column);
  return table;
}

}  // namespace pyro::tune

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

void TrialRunner::beginStage(double from, double to, std::optional<double> shownTo) {
  shownTo_ = shownTo.value_or(to);
  from_ = from;
  to_ = to;
}

void TrialRunner::useVariants(const Scenario& variants, shader::UserFiles shaders) {
  job_ = scenarioWithFolderCodec({}).write(variants);
  options_.deviceOptions.shaders = std::move(shaders);
  compilesAhead_ = true;
}

bool TrialRunner::knows(const Trial& trial) const {
  return known_.contains(keyOf(trial));
}

void TrialRunner::record(const Trial& trial, const TrialResult& result) {
  journal_.append(
      JsonObject{{"trial", trialCodec().write(trial)}, {"result", resultCodec_.write(result)}});
  note(trial, result);
  if (!result.reason.empty())
    progress_.notice(
        fmt::format("{}: {}: {}", describe(trial), nameOf(result.outcome), result.reason));
}

bool TrialRunner::isOutOfTime() const {
  return options_.budgetSeconds && options_.sinceStart.seconds() > to_ * *options_.budgetSeconds;
}

std::vector<std::optional<TrialResult>> TrialRunner::take(const std::vector<Trial>& trials) {
  std::vector<const Trial*> open;
  std::set<std::string> queued;
  bench::Batch batch{.kind = bench::WorkerKind::trials, .job = job_};
  for (const Trial& trial : trials) {
    if (knows(trial) || !queued.insert(keyOf(trial)).second) continue;
    open.push_back(&trial);
    batch.items.push_back(trialCodec().write(trial));
  }
  // The first of each run of trials has the pipelines of the whole run compiled.
  for (size_t i = 0, first = 0; i < open.size(); ++i) {
    const bool isOfKernel = open[i]->kind == TrialKind::kernel;
    if (isOfKernel && open[i]->caseName != open[first]->caseName) first = i;
    if (isOfKernel || compilesAhead_)
      batch.items[first]["ahead"].push_back(trialCodec().write(*open[i]));
  }
  // What ended the first attempt may have been the pipeline of another trial.
  batch.changeForRetry = [](Json& item) { item.erase("ahead"); };
  batch.began = [&](size_t item) {
    progress_.update(
        from_ + (shownTo_ - from_) * static_cast<double>(item) / static_cast<double>(open.size()),
        describe(*open[item]));
  };
  batch.finished = [&](size_t item, const Json& result) {
    record(*open[item], resultCodec_.decode(Node(result, "worker")));
  };
  batch.failed = [&](size_t item, const std::string& cause, bool hung) {
    record(*open[item], {hung ? Outcome::hung : Outcome::failed, cause});
  };
  batch.shouldStop = [&] { return isOutOfTime(); };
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
      std::map<std::string, std::vector<std::string>> cells;
      for (const KernelChoice& choice : trial.choices) {
        cells["group"].push_back(gridName(choice.group));
        cells["cells"].push_back(gridName(choice.cells));
        cells["path"].push_back(std::to_string(choice.path));
      }
      for (const auto& [column, ofEach] : cells) row[column] = join(ofEach, "+");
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

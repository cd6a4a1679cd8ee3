#include "tune/lab.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "scenario/codecs.hpp"
#include "scenario/document.hpp"

namespace pyro::tune {
namespace {

std::string keyOf(const Trial& trial) {
  return trialCodec().write(trial).dump();
}

std::string describe(const Trial& trial) {
  if (trial.kind != TrialKind::kernel)
    return fmt::format("{} at {}", trial.phase, gridName(trial.grid));
  const KernelChoice& choice = trial.choices.front();
  return fmt::format("{} {} {} at {}, group {}", trial.phase, trial.kernel,
                     nameOf(choice.precision), gridName(trial.grid), gridName(choice.group));
}

}  // namespace

Lab::Lab(Options options, const Scenario& scenario, Progress& progress)
    : options_(std::move(options)),
      job_(writeScenario(scenario)),
      progress_(progress),
      journal_(options_.journal) {
  int number = 0;
  for (const std::string& line : split(readFile(options_.journal), '\n')) {
    const std::string source =
        fmt::format("{} is damaged at line {}", options_.journal.string(), ++number);
    if (line.empty()) continue;
    const Json entry = parseJson(line, source);
    const Node node(entry, source);
    note(trialCodec().decode(node.member("trial")), resultCodec().decode(node.member("result")));
  }
}

void Lab::note(const Trial& trial, const TrialResult& result) {
  known_[keyOf(trial)] = history_.size();
  history_.emplace_back(trial, result);
}

void Lab::beginStage(double from, double to) {
  from_ = from;
  to_ = to;
}

std::vector<std::optional<TrialResult>> Lab::take(const std::vector<Trial>& trials) {
  std::vector<const Trial*> open;
  bench::Batch batch{.kind = "trials", .job = job_};
  for (const Trial& trial : trials) {
    if (known_.contains(keyOf(trial))) continue;
    open.push_back(&trial);
    batch.items.push_back(trialCodec().write(trial));
  }
  const auto finish = [&](size_t item, const TrialResult& result) {
    journal_.append(
        Json(Json::Object{{"trial", batch.items[item]}, {"result", resultCodec().write(result)}})
            .dump());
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
    finish(item, resultCodec().decode(Node(result, "worker")));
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

Table Lab::trialsTable() const {
  Table table{{"kind", "phase", "case", "grid", "precision", "kernel", "group", "cells", "path",
               "settings", "status", "ms", "projection_error", "field_error", "peak_speed",
               "reason", "look_error", "samples_per_cell", "shadow_steps"}};
  const Json defaults = settingsCodec().write({});
  for (const auto& [trial, result] : history_) {
    Json::Array row{nameOf(trial.kind),
                    trial.phase,
                    trial.caseName,
                    gridName(trial.grid),
                    nameOf(trial.settings.precision),
                    trial.kernel};
    if (trial.kind == TrialKind::kernel && !trial.choices.empty()) {
      const KernelChoice& choice = trial.choices.front();
      row.insert(row.end(), {gridName(choice.group), gridName(choice.cells), choice.path});
    } else {
      row.resize(row.size() + 3);
    }
    row.insert(row.end(), {withoutDefaults(settingsCodec().write(trial.settings), defaults).dump(),
                           nameOf(result.outcome), result.ms, result.projectionError,
                           result.fieldError, result.peakSpeed, result.reason, result.lookError});
    if (trial.render)
      row.insert(row.end(), {trial.render->samplesPerCell, trial.render->shadowSteps});
    row.resize(table.columns.size());
    table.rows.push_back(std::move(row));
  }
  return table;
}

}  // namespace pyro::tune

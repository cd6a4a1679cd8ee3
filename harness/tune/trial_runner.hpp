#pragma once

#include <map>

#include "base/journal.hpp"
#include "base/progress.hpp"
#include "base/system.hpp"
#include "base/table.hpp"
#include "tune/trials.hpp"

namespace pyro::tune {

// Takes trials in worker processes, within a time budget, and remembers each in a journal. The
// searches are deterministic given the results, so resuming is searching again with the journal.
class TrialRunner {
 public:
  struct Options {
    Path journal;
    gpu::DeviceOptions deviceOptions;
    gpu::DeviceInfo device;
    std::optional<double> budgetSeconds;
    Stopwatch sinceStart;
  };

  TrialRunner(Options options, const Scenario& scenario, Progress& progress);

  const gpu::DeviceInfo& device() const { return options_.device; }

  const Scenario& scenario() const { return scenario_; }
  // Until the next call, work is shown as this part of the whole, and ends when the share `to` of
  // the budget is spent. A stage of several batches says how far the next one gets, as `shownTo`.
  void beginStage(double from, double to, std::optional<double> shownTo = std::nullopt);

  // Those that are not in the journal are taken in one fresh process. One that the budget left no
  // time for has no result.
  std::vector<std::optional<TrialResult>> take(const std::vector<Trial>& trials);

  // The next trials are of this scenario's cases, with these shaders.
  void useVariants(const Scenario& variants, shader::UserFiles shaders);
  bool knows(const Trial& trial) const;
  // For a trial that never got as far as a worker.
  void record(const Trial& trial, const TrialResult& result);
  bool isOutOfTime() const;

  bool wasCutShort() const { return cutShort_; }
  Table trialsTable() const;

 private:
  void note(const Trial& trial, const TrialResult& result);

  Options options_;
  const Scenario& scenario_;
  Json job_;
  bool compilesAhead_ = false;
  Codec<TrialResult> resultCodec_;
  Progress& progress_;
  Journal journal_;
  std::vector<std::pair<Trial, TrialResult>> history_;
  std::map<std::string, size_t> known_;
  double from_ = 0;
  double to_ = 1;
  double shownTo_ = 1;
  bool cutShort_ = false;
};

}  // namespace pyro::tune

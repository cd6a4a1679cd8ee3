#pragma once

// One measurement of the search, and the worker that takes it.

#include "bench/workers.hpp"
#include "workload/abilities.hpp"

namespace pyro::tune {

enum class TrialKind {
  kernel,    // the time of some kernels in a frame, once the frame has been found right
  frame,     // the time of whole frames
  accuracy,  // that, and the accuracy columns
  fullRun,   // whether the simulation from step 0 stays sound, and passes its check
  pictures   // the accuracy trial, and its frames against the reference's at the case's own grid
};
constexpr auto choicesOf(TrialKind /*tag*/) {
  return std::array{"kernel", "frame", "accuracy", "full_run", "look"};
}

// A candidate that takes this many times as long as the best is dropped.
inline constexpr double hopelessRatio = 1.3;

struct Trial {
  TrialKind kind = TrialKind::kernel;
  std::string phase;  // trials that differ only in this are samples from different processes
  std::string caseName;
  Grid grid{0};
  Json settings;
  std::string kernel;  // the names of the choices of a kernel trial, joined by +
  std::vector<KernelChoice> choices;
  Json sections{};       // those in place of the case's
  bool mayDrop = false;  // it may end early if it is clearly slower than another
  // It ends early if its first frames take longer than this. An accuracy trial then has no check.
  std::optional<double> dropAboveMs{};

  Case applyTo(Case subject) const;
};

enum class Outcome { ok, dropped, wrong, failed, hung, diverged, skipped, unchecked };
constexpr auto choicesOf(Outcome /*tag*/) {
  return std::array{"ok", "dropped", "wrong", "failed", "hung", "diverged", "skipped", "unchecked"};
}

struct TrialResult {
  Outcome outcome = Outcome::ok;
  std::string reason;
  std::optional<double> ms;
  MetricValues figures;  // those of the workload's trialColumns
  std::vector<OutputRecord> outputs{};
  std::map<std::string, double> kernelsMs{};  // Of a kernel trial, for all that its frame runs.
  bool isFullyChecked = false;                // It has had the whole check of `run`.

  double frameMs() const;
};

const Codec<Trial>& trialCodec();
Codec<TrialResult> resultCodec(const WorkloadInfo& workload);

// The worker for batches whose job is a scenario and whose items are trials. An item may also have
// a list `ahead` of later trials, whose pipelines are then compiled before it.
bench::ItemHandler makeTrialHandler(gpu::Device& device, const Json& job, const FindWorkload& find);

}  // namespace pyro::tune

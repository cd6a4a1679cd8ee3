#include "bench/capture.hpp"

#include <fmt/core.h>

#include <deque>
#include <future>

#include "base/text.hpp"
#include "bench/field_files.hpp"
#include "record/folder.hpp"

namespace pyro::bench {
namespace {

// A saturated FP16 value can decay again, so faults are looked for between the capture steps too.
constexpr int stepsBetweenChecks = 4;

// Encodes frames on other threads while the device goes on.
class FrameWriter {
 public:
  void write(Picture picture, Path path) {
    constexpr size_t mostInFlight = 4;
    if (pending_.size() == mostInFlight) finishOldest();
    pending_.push_back(
        std::async(std::launch::async, [picture = std::move(picture), path = std::move(path)] {
          const std::string png = encodePng(picture);
          writeFile(path, png);
          return hashText(png);
        }));
  }

  // The hashes of the files, in order.
  std::vector<std::string> finish() {
    while (!pending_.empty()) finishOldest();
    return hashes_;
  }

 private:
  void finishOldest() {
    hashes_.push_back(pending_.front().get());
    pending_.pop_front();
  }

  std::deque<std::future<std::string>> pending_;
  std::vector<std::string> hashes_;
};

void simulateFromStart(Workbench& workbench, const Case& subject, const CaptureSettings& settings,
                       const std::optional<Path>& folder, FrameWriter& frames, Capture& capture) {
  const auto simulation = workbench.simulation(
      subject, settings.fields ? sim::Output::frameAndRadiance : sim::Output::frame);
  sim::World& world = simulation->world();
  capture.solverMemoryMib = toMib(world.solver.workingBytes());
  gpu::Arena arena(workbench.device());
  const sim::Meter meter(arena, subject.setup.grid);

  const int last = lastStepOf(workbench.measure(), settings);
  for (int step = 0; step <= last; ++step) {
    simulation->stepTo(step);
    const bool captured = std::ranges::binary_search(settings.steps, step);
    if (!captured && step % stepsBetweenChecks != 0 && step != last && step != 1) continue;
    const sim::FieldTotals totals = meter.totals(world);
    if (totals.fault) {
      capture.status = Status::diverged;
      capture.reason = fmt::format("{} by step {}", *totals.fault, step);
      return;
    }
    if (!captured) continue;
    capture.totals.push_back({step, totals.soot, totals.heat, totals.kineticEnergy,
                              totals.peakSpeed,
                              world.solver.norms(world.launch).relativeResidual()});
    if (!folder) continue;
    simulation->render();
    frames.write(simulation->picture(), framePath(*folder, subject, step));
    if (settings.fields) writeFields(fieldsPath(*folder, subject, step), *simulation);
  }
}

}  // namespace

Capture captureCase(Workbench& workbench, const Case& subject, const CaptureSettings& settings,
                    const std::optional<Path>& folder) {
  const Fit fit = fitOf(subject.setup, workbench.device().info());
  Capture capture{.memoryMib = toMib(fit.engineBytes)};
  if (fit.whyNot) {
    capture.status = Status::skipped;
    capture.reason = *fit.whyNot;
    return capture;
  }
  FrameWriter frames;
  simulateFromStart(workbench, subject, settings, folder, frames, capture);
  if (capture.status == Status::ok) {
    workbench.assess(
        subject, capture,
        folder && settings.fields ? std::optional(solvePath(*folder, subject)) : std::nullopt);
  }
  const std::vector<std::string> hashes = frames.finish();
  for (size_t i = 0; i < hashes.size(); ++i) capture.totals[i].frameHash = hashes[i];
  return capture;
}

}  // namespace pyro::bench

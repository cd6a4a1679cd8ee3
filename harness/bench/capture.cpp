#include "bench/capture.hpp"

#include <fmt/core.h>

#include <deque>
#include <future>
#include <set>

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

bool comparesLooks(const Claim& claim, Grid grid) {
  return claim.metric == Metric::lookError && claim.over && claim.grid.value_or(grid) == grid;
}

}  // namespace

Film runFromStart(Workbench& workbench, const Case& subject, const CaptureSettings& settings,
                  Capture& capture, const FrameHandler& atCaptureStep) {
  const auto simulation = workbench.simulation(
      subject, settings.fields ? sim::Output::frameAndRadiance : sim::Output::frame);
  sim::World& world = simulation->world();
  capture.solverMemoryMib = toMib(world.solver.workingBytes());
  gpu::Arena arena(workbench.device());
  const sim::Meter meter(arena, subject.setup.grid);

  const std::vector<int> judged = judgedSteps(settings);
  Film film;
  const int last = lastStepOf(workbench.measure(), settings);
  for (int step = 0; step <= last; ++step) {
    simulation->stepTo(step);
    const bool captured = std::ranges::binary_search(settings.steps, step);
    if (!captured && step % stepsBetweenChecks != 0 && step != last && step != 1) continue;
    const sim::FieldTotals totals = meter.totals(world);
    if (totals.fault) {
      capture.status = Status::diverged;
      capture.reason = fmt::format("{} by step {}", *totals.fault, step);
      return {};
    }
    capture.peakSoot = std::max(capture.peakSoot.value_or(0), totals.soot);
    capture.peakSpeed = std::max(capture.peakSpeed.value_or(0), totals.peakSpeed);
    if (!captured) continue;
    capture.totals.push_back({step, totals.soot, totals.heat, totals.kineticEnergy,
                              totals.peakSpeed,
                              world.solver.norms(world.launch).relativeResidual()});
    const bool filmed = std::ranges::binary_search(judged, step);
    if (!atCaptureStep && !filmed) continue;
    simulation->render();
    const Picture picture = simulation->picture();
    if (filmed) film.push_back(picture);
    if (atCaptureStep) atCaptureStep(*simulation, picture);
  }
  return film;
}

Capturer::Capturer(Workbench& workbench, const Scenario& scenario, const std::vector<Case>& cases,
                   bool filtered)
    : workbench_(workbench),
      scenario_(scenario),
      cases_(cases),
      judge_(workbench, scenario.capture),
      checker_(workbench) {
  // Whoever filters the finest grid out does not want to wait for it.
  const Grid finest = finestGridOf(scenario);
  if (!filtered ||
      std::ranges::any_of(cases_, [&](const Case& each) { return each.setup.grid == finest; }))
    finest_ = finest;
}

Capture Capturer::capture(const Case& subject, const Path& folder) {
  const Fit fit = fitOf(subject.setup, workbench_.device().info());
  Capture capture{.memoryMib = toMib(fit.engineBytes)};
  if (fit.whyNot) {
    capture.status = Status::skipped;
    capture.reason = *fit.whyNot;
    return capture;
  }
  FrameWriter frames;
  const auto write = [&](sim::Simulation& simulation, const Picture& frame) {
    const int step = simulation.world().step;
    frames.write(frame, framePath(folder, subject, step));
    if (scenario_.capture.fields) writeFields(fieldsPath(folder, subject, step), simulation);
  };
  const Film film = runFromStart(workbench_, subject, scenario_.capture, capture, write);
  if (!film.empty()) judgeLook(subject, film, capture);
  if (capture.status == Status::ok) {
    workbench_.assess(
        subject, capture,
        scenario_.capture.fields ? std::optional(solvePath(folder, subject)) : std::nullopt);
  }
  if (capture.status == Status::ok) checker_.check(subject, capture);
  const std::vector<std::string> hashes = frames.finish();
  for (size_t i = 0; i < hashes.size(); ++i) capture.totals[i].frameHash = hashes[i];
  return capture;
}

void Capturer::judgeLook(const Case& subject, const Film& film, Capture& capture) {
  const Grid grid = subject.setup.grid;
  judge_.judge(subject, film, capture);
  if (finest_ && cellCount(grid) <= cellCount(*finest_))
    capture.look.errorFinest = judge_.errorAt(*finest_, subject, film);

  if (std::exchange(rivalGrid_, grid) != grid) rivalFilms_.clear();
  const auto namesIt = [&](const Claim& claim) {
    return comparesLooks(claim, grid) && claim.over == subject.variant;
  };
  if (std::ranges::any_of(scenario_.claims, namesIt)) rivalFilms_[subject.variant] = film;
  for (const Case* rival : rivalsOf(subject)) {
    if (const auto error = judge_.errorFrom(filmOfRival(*rival), subject, film))
      capture.look.fromVariants.push_back({rival->variant, *error});
  }
}

std::vector<const Case*> Capturer::rivalsOf(const Case& subject) const {
  std::set<std::string> variants;
  for (const Claim& claim : scenario_.claims) {
    if (comparesLooks(claim, subject.setup.grid) && claim.of == subject.variant)
      variants.insert(claim.over.value_or(""));
  }
  std::vector<const Case*> rivals;
  for (const Case& each : cases_) {
    if (each.setup.grid == subject.setup.grid && variants.contains(each.variant))
      rivals.push_back(&each);
  }
  return rivals;
}

// It is simulated again if it comes later, or belongs to another shard.
const Film& Capturer::filmOfRival(const Case& rival) {
  const auto [entry, added] = rivalFilms_.try_emplace(rival.variant);
  if (added && !fitOf(rival.setup, workbench_.device().info()).whyNot &&
      workbench_.makeRoomFor(rival.setup)) {
    Capture unused;
    entry->second = runFromStart(workbench_, rival, scenario_.capture, unused);
  }
  return entry->second;
}

}  // namespace pyro::bench

#include "explosion/measure/capture.hpp"

#include <fmt/core.h>

#include <deque>
#include <future>
#include <set>

#include "base/text.hpp"
#include "explosion/cases/field_files.hpp"
#include "explosion/cases/metrics.hpp"
#include "explosion/measure/movie_maker.hpp"
#include "explosion/sim/soot_ledger.hpp"
#include "record/folder.hpp"

namespace pyro::explosion {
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
          writeFileOnce(path, png);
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

// Many cases share a reference, so each of its frames is written once.
class ReferenceWriter {
 public:
  explicit ReferenceWriter(Path folder) : folder_(std::move(folder)) {}

  std::string keep(const Picture& frame) {
    std::string name = hashText(std::string(frame.bytes.begin(), frame.bytes.end()));
    const Path path = referencePath(folder_, name);
    if (begun_.insert(name).second && !pathExists(path)) writer_.write(frame, path);
    return name;
  }

  void finish() { writer_.finish(); }

 private:
  Path folder_;
  std::set<std::string> begun_;
  FrameWriter writer_;
};

bool comparesLooks(const Claim& claim, Grid grid) {
  return claim.metric == common_metric::frameDistance && claim.over &&
         claim.grid.value_or(grid) == grid;
}

using FrameHandler = std::function<void(Simulation& simulation, const Picture& frame)>;

// Simulates the case from step 0 with its own settings, and fills in the capture's status and
// totals.
Film runFromStart(CaseBuilder& builder, const CaseSetup& subject, const CaptureSettings& settings,
                  Capture& capture, const FrameHandler& atCaptureStep = nullptr,
                  MovieMaker* movie = nullptr) {
  const auto simulation = builder.simulation(
      subject,
      settings.fields || settings.has(FileFormat::exr) ? Output::frameAndRadiance : Output::frame);
  World& world = simulation->world();

  gpu::Arena arena(builder.device());
  const Meter meter(arena, subject.setup.grid);

  SootLedger ledger(arena, *simulation);
  FieldTotals dropped;
  world.beforeAdvection = [&] {
    const FieldTotals more = meter.dropped(world);
    dropped.soot += more.soot;
    dropped.heat += more.heat;
  };
  double mostHeat = 0;

  const std::vector<int> judged = judgedSteps(settings);
  Film film;
  const int last = lastStepOf(builder.measure(), settings);
  for (int step = 0; step <= last; ++step) {
    if (step > 0) ledger.step();
    if (movie) movie->film(*simulation);
    const bool captured = std::ranges::binary_search(settings.steps, step);
    if (!captured && step % stepsBetweenChecks != 0 && step != last && step != 1) continue;
    const FieldTotals totals = meter.totals(world);
    if (totals.fault) {
      capture.status = Status::diverged;
      capture.reason = fmt::format("{} by step {}", *totals.fault, step);
      return {};
    }
    for (const auto& [name, value] :
         {std::pair("peak_soot", totals.soot), {"top_speed", totals.peakSpeed}})
      capture.metrics[name] = std::max(capture.metrics[name], value);
    mostHeat = std::max(mostHeat, totals.heat);
    if (!captured) continue;

    const std::optional<double> drift = ledger.drift(totals.soot);
    if (drift) capture.metrics["soot_drift"] = std::max(capture.metrics["soot_drift"], *drift);
    capture.totals.push_back({step, measureStep({world, totals, dropped, drift})});
    const bool filmed = std::ranges::binary_search(judged, step);
    if (!atCaptureStep && !filmed) continue;
    simulation->render();
    const Picture picture = simulation->picture();
    if (filmed) film.push_back(picture);
    if (atCaptureStep) atCaptureStep(*simulation, picture);
  }
  const auto shareOf = [](double part, double most) {
    return part == 0 ? 0 : part / std::max(most, part);
  };
  capture.metrics["dropped_share"] = std::max(shareOf(dropped.soot, capture.metrics["peak_soot"]),
                                              shareOf(dropped.heat, mostHeat));
  capture.memoryMib = toMib(simulation->peakBytes());
  return film;
}

}  // namespace

Capturer::Capturer(CaseBuilder& builder, const Scenario& scenario, const std::string& filter)
    : builder_(builder),
      scenario_(scenario),
      cases_(setupsOf(scenario, filter)),
      judge_(builder, scenario.capture),
      checker_(builder) {
  // Whoever filters the finest grid out does not want to wait for it.
  const Grid finest = finestGridOf(scenario);
  if (filter.empty() ||
      std::ranges::any_of(cases_, [&](const CaseSetup& each) { return each.setup.grid == finest; }))
    finest_ = finest;
}

Capture Capturer::capture(const CaseSetup& subject, const Path& folder, bool alone) {
  Capture capture;
  FrameWriter frames;
  const auto write = [&](Simulation& simulation, const Picture& frame) {
    const int step = simulation.world().wholeSteps();
    frames.write(frame, framePath(folder, subject, step));
    if (scenario_.capture.fields) writeFields(fieldsPath(folder, subject, step), simulation);
    if (scenario_.capture.has(FileFormat::exr))
      writeExr(exrPath(folder, subject, step), simulation);
    if (scenario_.capture.has(FileFormat::vdb))
      writeVolume(volumePath(folder, subject, step), simulation.world());
  };
  MovieMaker movie(subject.setup.scene.dt);
  const Film film = runFromStart(builder_, subject, scenario_.capture, capture, write,
                                 scenario_.capture.has(FileFormat::movie) ? &movie : nullptr);
  movie.save(moviePath(folder, subject));
  ReferenceWriter references(folder);
  if (!film.empty()) {
    judge_.judge(
        subject, film, [&](const Picture& frame) { return references.keep(frame); }, capture);
    compareWithOthers(subject, film, capture, alone);
  }
  if (capture.status == Status::ok) {
    builder_.assess(
        subject, capture,
        scenario_.capture.fields ? std::optional(solvePath(folder, subject)) : std::nullopt);
  }
  if (capture.status == Status::ok) checker_.check(subject, capture);
  references.finish();
  const std::vector<std::string> hashes = frames.finish();
  for (size_t i = 0; i < hashes.size(); ++i) capture.totals[i].frameHash = hashes[i];
  return capture;
}

Capture Capturer::assess(const CaseSetup& subject, Assessment depth) {
  Capture capture;
  // The last case's common state may belong to another grid, and leave this one no room.
  builder_.makeRoomFor(subject.setup);
  const Film film =
      depth.runsFromStart ? runFromStart(builder_, subject, scenario_.capture, capture) : Film();
  if (depth.referenceGrid && !film.empty())
    capture.look.error = judge_.errorAt(*depth.referenceGrid, subject, film);
  if (capture.status == Status::ok) builder_.assess(subject, capture);
  if (capture.status == Status::ok && depth.checks) checker_.check(subject, capture);
  return capture;
}

void Capturer::compareWithOthers(const CaseSetup& subject, const Film& film, Capture& capture,
                                 bool alone) {
  const Grid grid = subject.setup.grid;

  if (finest_ && cellCount(grid) <= cellCount(*finest_))
    capture.look.errorFinest = judge_.errorAt(*finest_, subject, film);

  if (std::exchange(rivalGrid_, grid) != grid) rivalFilms_.clear();
  const auto namesIt = [&](const Claim& claim) {
    return comparesLooks(claim, grid) && claim.over == subject.variant;
  };
  if (std::ranges::any_of(scenario_.claims, namesIt)) rivalFilms_[subject.variant] = film;
  if (alone) return;
  for (const CaseSetup* rival : rivalsOf(subject)) {
    if (const auto error = judge_.errorFrom(filmOfRival(*rival), subject, film))
      capture.look.fromVariants.push_back({rival->variant, *error});
  }
}

std::vector<const CaseSetup*> Capturer::rivalsOf(const CaseSetup& subject) const {
  std::set<std::string> variants;
  for (const Claim& claim : scenario_.claims) {
    if (comparesLooks(claim, subject.setup.grid) && claim.of == subject.variant)
      variants.insert(claim.over.value_or(""));
  }
  std::vector<const CaseSetup*> rivals;
  for (const CaseSetup& each : cases_) {
    if (each.setup.grid == subject.setup.grid && variants.contains(each.variant))
      rivals.push_back(&each);
  }
  return rivals;
}

// It is simulated again if it comes later, or belongs to another shard.
const Film& Capturer::filmOfRival(const CaseSetup& rival) {
  const auto [entry, added] = rivalFilms_.try_emplace(rival.variant);
  if (added && !fitOf(rival.setup, builder_.device().info()).whyNot &&
      builder_.makeRoomFor(rival.setup)) {
    Capture unused;
    try {
      entry->second = runFromStart(builder_, rival, scenario_.capture, unused);
    } catch (const PoolFull&) {
      // That is the rival's failure, and its own case says so.
      entry->second.clear();
    }
  }
  return entry->second;
}

}  // namespace pyro::explosion

#include "explosion/measure/look.hpp"

#include "base/half.hpp"
#include "explosion/reading/case_setup.hpp"

namespace pyro::explosion {
namespace {

// The scheme, converged, with the scenario's light and materials. It is drawn as the default
// picture is, or as finely as the case where that is finer. On a coarse grid two samplings differ
// by more than a wrong flow does, so no one sampling could serve all cases.
Setup referenceSetup(Grid grid, const CaseSetup& subject, const Settings& scheme) {
  Setup setup{grid, subject.setup.scene, subject.scenarioRender, scheme, subject.setup.frameSize};
  setup.settings = convergedSettings(setup);
  setup.folder = subject.setup.folder;
  // FP32 stalls near this in a blast at 256^3, and finding a stall doubles the time.
  setup.settings.tolerance = 1e-4;
  if (setup.settings.solver == Solver::direct) setup.settings.tolerance.reset();
  const RenderSettings standard;
  const RenderSettings& own = subject.setup.render;
  setup.render.samplesPerCell = std::max(own.samplesPerCell, standard.samplesPerCell);
  setup.render.shadowSteps = std::max(own.shadowSteps, standard.shadowSteps);
  return setup;
}

std::optional<double> worstOf(const std::vector<std::optional<double>>& errors) {
  return errors.empty() ? std::nullopt : std::ranges::max(errors);
}

}  // namespace

std::vector<int> judgedSteps(const CaptureSettings& capture) {
  // The frames of several runs are held in memory.
  constexpr size_t most = 16;
  const size_t count = capture.judged ? std::min(most, capture.steps.size()) : 0;
  std::vector<int> steps;
  for (size_t i = 1; i <= count; ++i)
    steps.push_back(capture.steps[i * capture.steps.size() / count - 1]);
  return steps;
}

Film LookJudge::filmOf(const Setup& setup, double rounding, Film* backdrop) {
  if (steps_.empty() || !builder_.makeRoomFor(setup)) return {};
  Simulation simulation(builder_.device(), setup, Output::frame, {}, shader::Origin::embedded);
  World& world = simulation.world();
  gpu::Arena arena(builder_.device());
  const Meter meter(arena, setup.grid);
  const auto draw = [&](const RenderSettings& render) {
    simulation.setRender(render);
    simulation.render();
    return simulation.picture();
  };
  RenderSettings clear = setup.render;
  clear.absorption = clear.scattering = 0;
  clear.shadowSteps = 1;

  Film film;
  for (const int step : steps_) {
    while (world.step < step) {
      simulation.step();
      if (rounding == 0) continue;
      disturbField(world.launch,
                   world.image(setup.settings.isStaggered() ? "face_velocity" : "velocity"),
                   rounding, 2 * world.step);
      disturbField(world.launch, world.image("scalars"), rounding, 2 * world.step + 1);
    }
    if (meter.totals(world).fault) return {};
    film.push_back(draw(setup.render));
    if (backdrop) backdrop->push_back(draw(clear));
  }
  return film;
}

size_t LookJudge::referencesToKeep(glm::ivec2 frameSize) const {
  constexpr size_t room = size_t{1} << 30U;
  constexpr size_t filmsOfAReference = 4;
  const size_t bytes =
      filmsOfAReference * steps_.size() * cellCount({frameSize, Picture::channels});
  return std::max<size_t>(room / std::max<size_t>(bytes, 1), 4);
}

LookJudge::Reference& LookJudge::referenceAt(Grid grid, const CaseSetup& subject,
                                             const Settings& scheme) {
  const Setup setup = referenceSetup(grid, subject, scheme);
  const std::string key = gridName(grid) + oneLine(sceneCodec().write(setup.scene)) +
                          oneLine(renderCodec().write(setup.render)) +
                          oneLine(standardFormOf(setup.settings));
  if (const auto known = std::ranges::find(references_, key, &Reference::key);
      known != references_.end()) {
    references_.splice(references_.begin(), references_, known);
    return references_.front();
  }
  if (references_.size() >= referencesToKeep(setup.frameSize)) references_.pop_back();
  Reference reference{key, setup};
  reference.film = filmOf(reference.setup, 0, &reference.backdrop);
  return references_.emplace_front(std::move(reference));
}

LookJudge::Errors LookJudge::errorsOf(const Film& first, const Film& second, const Film& backdrop) {
  Errors errors(std::min({first.size(), second.size(), backdrop.size()}));
  for (size_t i = 0; i < errors.size(); ++i)
    errors[i] = differenceOverEffect(first[i], second[i], backdrop[i]);
  return errors;
}

void LookJudge::judge(const CaseSetup& subject, const Film& film, const KeepFrame& keep,
                      Capture& capture) {
  Reference& reference = referenceAt(subject.setup.grid, subject, subject.setup.settings);
  const Errors errors = errorsOf(film, reference.film, reference.backdrop);
  capture.look.error = worstOf(errors);
  if (!capture.look.error) return;
  // The reference is the latest one, so asking for a second does not drop it.
  const Reference& ofArticle = referenceAt(subject.setup.grid, subject, {});
  const std::optional<double> distance =
      &ofArticle == &reference
          ? 0
          : worstOf(errorsOf(reference.film, ofArticle.film, reference.backdrop));
  if (distance) capture.metrics["scheme_distance"] = *distance;

  // A real FP16 run would not do: whatever FP16 gets wrong would become part of its own floor.
  const bool half = subject.setup.settings.halfFields();
  std::optional<Twin>& twin = reference.twins[half ? 1 : 0];
  if (!twin) {
    twin = {filmOf(reference.setup, 2 * (half ? halfRoundoff : floatRoundoff), nullptr)};
    twin->errors = errorsOf(twin->film, reference.film, reference.backdrop);
  }
  if (twin->errors.empty()) return;
  capture.look.floor = worstOf(twin->errors).value_or(0);
  for (size_t i = 0; i < steps_.size(); ++i) {
    Totals& totals = *std::ranges::find(capture.totals, steps_[i], &Totals::step);
    totals.distance = errors[i];
    totals.floor = twin->errors[i];
    totals.referenceFrame = keep(reference.film[i]);
    totals.floorFrame = keep(twin->film[i]);
  }
}

std::optional<double> LookJudge::errorAt(Grid grid, const CaseSetup& subject, const Film& film) {
  const Reference& reference = referenceAt(grid, subject, subject.setup.settings);
  return worstOf(errorsOf(film, reference.film, reference.backdrop));
}

std::optional<double> LookJudge::errorFrom(const Film& other, const CaseSetup& subject,
                                           const Film& film) {
  return worstOf(errorsOf(
      film, other, referenceAt(subject.setup.grid, subject, subject.setup.settings).backdrop));
}

}  // namespace pyro::explosion

#include "explosion/measure/look.hpp"

#include "base/half.hpp"
#include "explosion/scene/codecs.hpp"

namespace pyro::explosion {
namespace {

// The scenario's light and materials, sampled so finely that more would change nothing.
Setup referenceSetup(Grid grid, const CaseSetup& subject) {
  Setup setup{grid, subject.setup.scene, subject.scenarioRender,
              convergedSettings(grid, !subject.setup.scene.obstacles.empty()),
              subject.setup.frameSize};
  setup.folder = subject.setup.folder;
  // FP32 stalls near this in a blast at 256^3, and finding a stall doubles the time.
  setup.settings.tolerance = 1e-4;
  if (setup.settings.solver == Solver::direct) setup.settings.tolerance.reset();
  setup.render.samplesPerCell = 2;
  setup.render.shadowSteps = std::max({128, grid.x, grid.y, grid.z});
  return setup;
}

std::optional<double> worstOf(const std::vector<std::optional<double>>& errors) {
  return errors.empty() ? std::nullopt : std::ranges::max(errors);
}

}  // namespace

std::vector<int> judgedSteps(const CaptureSettings& capture) {
  // The frames of several runs are held in memory.
  constexpr size_t most = 16;
  const size_t count = capture.look ? std::min(most, capture.steps.size()) : 0;
  std::vector<int> steps;
  for (size_t i = 1; i <= count; ++i)
    steps.push_back(capture.steps[i * capture.steps.size() / count - 1]);
  return steps;
}

Film LookJudge::filmOf(const Setup& setup, double rounding, Film* backdrop) {
  if (steps_.empty() || !builder_.makeRoomFor(setup)) return {};
  Simulation simulation(builder_.device(), setup, Output::frame, {}, gpu::ShaderSet::embedded);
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
      disturbField(world.launch, world.image("velocity"), rounding, 2 * world.step);
      disturbField(world.launch, world.image("scalars"), rounding, 2 * world.step + 1);
    }
    if (meter.totals(world).fault) return {};
    film.push_back(draw(setup.render));
    if (backdrop) backdrop->push_back(draw(clear));
  }
  return film;
}

LookJudge::Reference& LookJudge::referenceAt(Grid grid, const CaseSetup& subject) {
  constexpr size_t kept = 4;
  const std::string key = gridName(grid) + oneLine(sceneCodec().write(subject.setup.scene));
  if (const auto known = std::ranges::find(references_, key, &Reference::key);
      known != references_.end()) {
    references_.splice(references_.begin(), references_, known);
    return references_.front();
  }
  if (references_.size() == kept) references_.pop_back();
  Reference reference{key, referenceSetup(grid, subject)};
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
  Reference& reference = referenceAt(subject.setup.grid, subject);
  const Errors errors = errorsOf(film, reference.film, reference.backdrop);
  capture.look.error = worstOf(errors);
  if (!capture.look.error) return;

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
    totals.lookError = errors[i];
    totals.lookFloor = twin->errors[i];
    totals.referenceFrame = keep(reference.film[i]);
    totals.floorFrame = keep(twin->film[i]);
  }
}

std::optional<double> LookJudge::errorAt(Grid grid, const CaseSetup& subject, const Film& film) {
  const Reference& reference = referenceAt(grid, subject);
  return worstOf(errorsOf(film, reference.film, reference.backdrop));
}

std::optional<double> LookJudge::errorFrom(const Film& other, const CaseSetup& subject,
                                           const Film& film) {
  return worstOf(errorsOf(film, other, referenceAt(subject.setup.grid, subject).backdrop));
}

}  // namespace pyro::explosion

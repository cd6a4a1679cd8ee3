#include "explosion/checks/case_check.hpp"

#include <fmt/core.h>

#include "explosion/cases/expected_frame.hpp"
#include "explosion/checks/seeded.hpp"
#include "explosion/checks/whole_grid.hpp"
#include "explosion/passes/own_passes.hpp"
#include "explosion/reading/case_setup.hpp"
#include "trace/tracer.hpp"

namespace pyro::explosion {
namespace {

template <class T, class Compute>
const T& remembered(std::map<std::string, T>& known, const std::string& key,
                    const Compute& compute) {
  const auto found = known.find(key);
  return found != known.end() ? found->second : known[key] = compute();
}

bool runs(const Setup& setup, std::string_view pass) {
  return std::ranges::any_of(
      planFrame(setup), [&](const PlannedPass& planned) { return planned.pass->name == pass; });
}

}  // namespace

std::string CaseChecker::keyOf(const Setup& seeded, const Setup& own) const {
  return oneLine(settingsCodec().write(seeded.settings)) +
         oneLine(sceneCodec().write(seeded.scene)) + oneLine(renderCodec().write(seeded.render)) +
         gridName(seeded.grid) + (builder_.tunings(own).empty() ? "" : gridName(own.grid));
}

// The first that is outside the bound that `verify` gives it, in the case's own shapes.
CaseChecker::Fault CaseChecker::faultOf(const std::vector<Check>& checks, const Setup& own) {
  Checker checker(builder_.device(), [&](Precision, Grid) { return builder_.tunings(own); });
  for (const Check& check : checks) {
    const CheckResult result = checker.run(check);
    if (result.passed()) continue;
    if (!result.error || !result.bound) return fmt::format("in {}, {}", check.name, result.fault);
    return fmt::format("{} is {:.2g} from the CPU reference, where {:.2g} is allowed", check.name,
                       *result.error, *result.bound);
  }
  return std::nullopt;
}

CaseChecker::Fault CaseChecker::faultOfPasses(Setup seeded, const Setup& own) {
  // Of the solver, the other passes see only the layout of its arrays.
  seeded.settings.useSolverOf({.solver = own.settings.isAdaptive() ? Solver::vcycle : Solver::rbgs,
                               .solverImpl = own.settings.solverImpl,
                               .sweeps = 2});
  return remembered(passFaults_, keyOf(seeded, own),
                    [&] { return faultOf(checksOfFrame("", seeded), own); });
}

CaseChecker::Fault CaseChecker::faultOfSolver(const Setup& own) {
  Setup flow = own.settings.isAdaptive() ? own : own.ofVelocity();
  flow.settings.use.clear();
  Setup seeded = seededSetupFor(flow);
  // Its kernels take a path of their own on regular grids.
  if (!own.settings.isAdaptive()) {
    if (hasRegularSides(flow.grid)) seeded.grid = {24, 18, 14};
  } else if (hasRegularSides(own.velocityGrid())) {
    seeded.settings.velocityGrid = VelocityGrid::full;
    seeded = withLevelsOf(seeded, {160, 40, 8});
  }
  const Check solve{.name = "solve",
                    .measure = [&](Checker& checker) { return checkSolve(checker, seeded); }};
  return remembered(solverFaults_, keyOf(seeded, own), [&] { return faultOf({solve}, own); });
}

// One frame of the case's own scene from the common state, against that of the embedded shaders.
CaseChecker::Fault CaseChecker::faultInOwnScene(const CaseSetup& subject) {
  gpu::Device& device = builder_.device();
  const Setup builtIn = withAddedPassesOnly(subject.setup);
  const Snapshot& state = builder_.commonState(subject);
  auto simulation = std::make_unique<Simulation>(device, builtIn, Output::frame, Tunings(),
                                                 shader::Origin::embedded);
  state.restore(simulation->world());
  simulation->frame();
  // On the host, because the case's memory was planned without it.
  const ExpectedFrame expected(*simulation, gpu::Placement::host);
  simulation.reset();
  simulation = builder_.simulation(subject);
  state.restore(simulation->world());
  simulation->frame();
  // A right kernel that filters or sums in another way flips the limiter in some cells.
  return expected.faultOf(*simulation, {.fieldError = 0.02, .leastPsnr = 45},
                          "the embedded shaders'");
}

CaseChecker::Fault CaseChecker::faultInWholeGrid(const Setup& own) {
  const auto [what, found] = checkWholeGrid(builder_.device(), own, builder_.tunings(own));
  if (found.error <= found.bound) return std::nullopt;
  return fmt::format(
      "in part of its {} grid, the {} differs from the embedded shaders' by {:.2g}, where {:.2g} "
      "is allowed",
      gridName(own.grid), what, found.error, found.bound);
}

CaseChecker::Fault CaseChecker::hiddenFault(const CaseSetup& subject) {
  if (!hasUsersKernels(subject.setup, builder_.device().shaders())) return std::nullopt;
  const Snapshot& state = builder_.commonState(subject);
  const auto simulation = builder_.simulation(subject);
  return trace::describeFaults(trace::findFaults(
      builder_.device(),
      {[&] { state.restore(simulation->world()); }, [&] { simulation->frame(); }}));
}

void CaseChecker::check(const CaseSetup& subject, Capture& capture) {
  const Setup& own = subject.setup;
  const Setup seeded = seededSetupFor(own);
  capture.metrics["reference_error"] = remembered(referenceErrors_, keyOf(seeded, own), [&] {
    return referenceError(builder_.device(), seeded, builder_.tunings(own));
  });
  Fault fault = faultOfPasses(seeded, own);
  // A grid can be too tall for a pass that the seeded one runs, and then has the split ones.
  if (!fault && runs(seeded, "carry_xy") && !runs(own, "carry_xy")) {
    Setup split = seeded;
    split.settings.fusion = Fusion::split;
    fault = faultOfPasses(split, own);
  }
  if (!fault) fault = faultOfSolver(own);
  if (!fault &&
      (hasUsersKernels(own, builder_.device().shaders()) || !builder_.tunings(own).empty())) {
    if (!hostCanHoldFields(own)) {
      capture.check = CheckVerdict::unchecked;
      capture.reason =
          "its shaders or shapes cannot be checked at its own grid, because a copy of the fields "
          "would take over half of the host's free memory";
      return;
    }
    fault = faultInOwnScene(subject);
    if (!fault) fault = faultInWholeGrid(own);
    if (!fault) fault = hiddenFault(subject);
  }
  capture.check = fault ? CheckVerdict::fail : CheckVerdict::pass;
  capture.checkFault = fault.value_or("");
}

}  // namespace pyro::explosion

#include "bench/case_check.hpp"

#include <fmt/core.h>

#include "base/system.hpp"
#include "bench/expected_frame.hpp"
#include "bench/verify/seeded.hpp"
#include "scenario/codecs.hpp"

namespace pyro::bench {
namespace {

template <class T, class Compute>
const T& remembered(std::map<std::string, T>& known, const std::string& key,
                    const Compute& compute) {
  const auto found = known.find(key);
  return found != known.end() ? found->second : known[key] = compute();
}

}  // namespace

std::string CaseChecker::keyOf(const Setup& seeded, const Setup& own) const {
  return settingsCodec().write(seeded.settings).dump() + sceneCodec().write(seeded.scene).dump() +
         gridName(seeded.grid) + (workbench_.tunings(own).empty() ? "" : gridName(own.grid));
}

// The first that is outside the bound that `verify` gives it, in the case's own shapes.
CaseChecker::Fault CaseChecker::faultOf(const std::vector<Check>& checks, const Setup& own) {
  Checker checker(workbench_.device(), [&](const Setup&) { return workbench_.tunings(own); });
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
  seeded.settings.useSolverOf(
      {.solver = Solver::rbgs, .solverImpl = own.settings.solverImpl, .sweeps = 2});
  return remembered(passFaults_, keyOf(seeded, own),
                    [&] { return faultOf(checksOfFrame("", seeded), own); });
}

CaseChecker::Fault CaseChecker::faultOfSolver(Setup seeded, const Setup& own) {
  // Its kernels take a path of their own on regular grids.
  if (sim::hasRegularSides(own.grid)) seeded.grid = {24, 18, 14};
  const Check solve{.name = "solve",
                    .measure = [&](Checker& checker) { return checkSolve(checker, seeded); }};
  return remembered(solverFaults_, keyOf(seeded, own), [&] { return faultOf({solve}, own); });
}

// A fault may show only on a large grid, where the CPU is too slow. There the user's shaders and
// shapes are held to the embedded ones.
CaseChecker::Fault CaseChecker::faultAtOwnGrid(const Case& subject) {
  gpu::Device& device = workbench_.device();
  if (!device.shaders().hasReplacements() && workbench_.tunings(subject.setup).empty())
    return std::nullopt;
  gpu::Arena tally;
  const sim::Snapshot copy(tally, subject.setup.grid, subject.setup.settings);
  const sim::Snapshot& state = workbench_.commonState(subject);
  if (tally.footprint().bytes > availableHostMemory() / 2) return std::nullopt;

  auto simulation = std::make_unique<sim::Simulation>(device, subject.setup, sim::Output::frame,
                                                      gpu::Tunings(), gpu::ShaderSet::embedded);
  simulation->restore(state);
  simulation->frame();
  // On the host, because the case's memory was planned without it.
  const ExpectedFrame expected(*simulation, gpu::Placement::host);
  simulation.reset();
  simulation = workbench_.simulation(subject);
  simulation->restore(state);
  simulation->frame();
  // A right kernel that filters or sums in another way flips the limiter in some cells.
  return expected.faultOf(*simulation, {.fieldError = 0.02, .leastPsnr = 45},
                          "the embedded shaders'");
}

void CaseChecker::check(const Case& subject, Capture& capture) {
  const Setup& own = subject.setup;
  const Setup seeded = seededSetupFor(own);
  capture.accuracy.referenceError = remembered(referenceErrors_, keyOf(seeded, own), [&] {
    return referenceError(workbench_.device(), seeded, workbench_.tunings(own));
  });
  Fault fault = faultOfPasses(seeded, own);
  if (!fault) fault = faultOfSolver(seeded, own);
  if (!fault) fault = faultAtOwnGrid(subject);
  capture.check = fault ? CheckVerdict::fail : CheckVerdict::pass;
  capture.checkFault = fault.value_or("");
}

}  // namespace pyro::bench

// What the lists of checks share.
#pragma once

#include "explosion/passes/errors.hpp"
#include "explosion/sim/simulation.hpp"
#include "workload/checker.hpp"

namespace pyro::explosion {

// `other` takes for each kernel a shape and a path that its default does not, as a tuning might.
enum class Shapes { tuned, other };

std::unique_ptr<Simulation> simulationFor(Checker& checker, const Setup& setup,
                                          Shapes shapes = Shapes::tuned);

// Of a function that takes the checker and then the setup.
template <class Measure>
Check checkOf(const std::string& group, const std::string& name, const Setup& setup,
              const Measure& measure) {
  return {group, name, setup.settings.precision,
          [=](Checker& checker) { return measure(checker, setup); }};
}

// Each pass of the setup's frame but the solve, in the group of this name.
std::vector<Check> checksOfFrame(const std::string& group, const Setup& setup,
                                 Shapes shapes = Shapes::tuned);

// That a sparse frame has the blocks that it needs, and no others.
std::vector<Check> checksOfBlocks(const std::string& group, const Setup& setup, Shapes shapes);
// The same where there is a single block, and where there are hundreds and most are empty.
std::vector<Check> checksOfBlockCounts(const Setup& setup);
// That an adaptive velocity has the right blocks, and the right pads.
std::vector<Check> checksOfLevels(const std::string& group, const Setup& setup, Shapes shapes);
// Gives the target a seeded dense state with a full velocity, as a case gets its common state, and
// returns that state.
reference::State restoreFromDense(Checker& checker, const Setup& setup, Simulation& target);
// What sparse storage drops, as it is measured.
Measurement checkDropped(Checker& checker, Setup setup);
// The setup's solver against the same iterations on the CPU.
Measurement checkSolve(Checker& checker, const Setup& setup, Shapes shapes = Shapes::tuned);

// What `verify` checks of a scenario: each variant's frame.
std::vector<Check> checksOfVariants(const Scenario& scenario, const gpu::DeviceInfo& device,
                                    const shader::Library& shaders);
// And what it checks without one.
std::vector<Check> passChecks();
std::vector<Check> solverChecks();
std::vector<Check> apartChecks();
std::vector<Check> levelChecks();
std::vector<Check> schemeChecks();
std::vector<Check> effectChecks();
std::vector<Check> toolChecks();
std::vector<Check> knownAnswers();

}  // namespace pyro::explosion

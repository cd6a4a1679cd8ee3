#include "explosion/cases/solve.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "record/statistics.hpp"
#include "workload/fit.hpp"

namespace pyro::explosion {
namespace {

// Divides by the power of two that brings the largest value into [0.5, 1), and returns its
// exponent.
int normalize(Volume<double>& values) {
  int exponent = 0;
  std::frexp(
      std::abs(*std::ranges::max_element(values.values, {}, [](double x) { return std::abs(x); })),
      &exponent);
  for (double& value : values.values) value = std::ldexp(value, -exponent);
  return exponent;
}

// The exponent of a scale at which the pressure cannot overflow FP16, and the rhs underflows least.
int headroom(const Volume<double>& rhs) {
  // A unit source raises the pressure by side^2 / 2 at most if it fills the grid, and by about
  // side / (the narrowest cross-section) if it is a single cell.
  double sum = 0;
  for (const double value : rhs.values) sum += std::abs(value);
  const double side = std::max({rhs.grid.x, rhs.grid.y, rhs.grid.z});
  const double section = static_cast<double>(cellCount(rhs.grid)) / side;
  const double largestPressure = std::min(side * side / 2, sum * (1 + side / section));
  return std::min(10, 13 - std::ilogb(std::max(largestPressure, 1.0)));
}

void requireFit(const gpu::DeviceInfo& device, const Problem& problem, const SolidsPlan& solids,
                const Settings& settings) {
  if (const auto lack = whyNotSolvable(settings, problem.rhs.grid, solids.present, device))
    throw DeviceError("{} cannot run the solve: {}", device.name, *lack);
  gpu::Arena tally;
  const Domain domain(tally, problem.rhs.grid, problem.walls, solids, settings.solver);
  const PressureSolver solver(tally, domain, settings);
  if (const auto limit = exceededLimit(tally.footprint(), device)) {
    throw DeviceError("the solve does not fit {}: it {}", device.name, *limit);
  }
}

}  // namespace

Solution solveProblem(gpu::Device& device, Problem problem, Settings settings, int timedRuns,
                      const Tunings& tunings) {
  settings.warmStart = false;
  const auto plan = problem.solid ? SolidsPlan::of(*problem.solid) : SolidsPlan();
  requireFit(device.info(), problem, plan, settings);
  Volume<double>& rhs = problem.rhs;
  const SolidBits solids = problem.solid ? SolidBits(*problem.solid) : SolidBits(rhs.grid);
  gpu::Arena arena(device);
  Domain domain(arena, rhs.grid, problem.walls, plan, settings.solver);
  PressureSolver solver(arena, domain, settings);
  const Launcher launch(device, settings, domain.hasSolids(), tunings);
  domain.setSolids(launch, solids);

  forEachCell(rhs.grid, [&](Cell cell) { rhs[cell] = solids.has(cell) ? 0 : rhs[cell]; });
  // Powers of two change no digit. The first keeps the means from overflowing.
  int exponent = normalize(rhs);
  domain.regions().removeMeans(device.stream(), rhs);
  exponent += normalize(rhs);
  const int raised = settings.halfPressure() ? headroom(rhs) : 0;
  solver.rhs().upload(device.stream(), Volume<float>::from(rhs.grid, [&](Cell cell) {
                        return std::ldexp(rhs[cell], raised);
                      }));

  Solution solution;
  const auto run = [&] {
    return totalMs(device.stream().timed(gpu::Granularity::whole,
                                         [&] { solution.result = solver.solve(launch); }));
  };
  std::vector<double> times{run()};
  if (timedRuns > 0) device.wake();
  constexpr double enoughMs = 500;
  double spent = 0;
  while (std::ssize(times) <= timedRuns && spent < enoughMs) spent += times.emplace_back(run());
  solution.ms = median({times.begin() + (timedRuns > 0 ? 1 : 0), times.end()});
  solution.residual = solver.norms(launch).relativeResidual();
  solution.pressure = solver.pressure().download(device.stream()).as<double>();
  for (double& value : solution.pressure.values) value = std::ldexp(value, exponent - raised);
  return solution;
}

}  // namespace pyro::explosion

// Each pass of a frame against the CPU reference of the operations that it stands for.

#include <fmt/core.h>

#include "bench/survey.hpp"
#include "bench/verify/checker.hpp"
#include "bench/verify/seeded.hpp"
#include "reference/errors.hpp"

namespace pyro::bench {
namespace {

using reference::Samples;
using reference::samplesOf;
using reference::State;
using sim::Data;

std::vector<Samples> samplesOfData(const State& state, Data data) {
  const auto channels = [](const Volume<reference::Vec4>& field) {
    return std::vector{samplesOf(field, 0), samplesOf(field, 1), samplesOf(field, 2),
                       samplesOf(field, 3)};
  };
  switch (data) {
    case Data::solids:
      return {state.solid.as<double>().values};
    case Data::predicted: {
      std::vector<Samples> all = channels(state.predictedScalars);
      all.push_back(samplesOf(state.predictedVelocity));
      return all;
    }
    case Data::velocity:
      return {samplesOf(state.velocity)};
    case Data::scalars:
      return channels(state.scalars);
    case Data::burn:
    case Data::burnInVelocity:
      return {state.burn.values};
    case Data::curl:
      return {samplesOf(state.curl, 0, 4)};
    case Data::rhs:
      return {state.rhs.values};
    case Data::pressure:
      return {state.pressure.values};
    case Data::shadow:
      return {state.shadow.values};
    case Data::frame:
      break;
  }
  return {samplesOf(state.radiance, 0, 3), samplesOf(state.radiance, 3)};
}

struct Tolerance {
  double bound = 0;         // relative to the largest value
  double ignoredShare = 0;  // of the values, for those that fall on the other side of a threshold
};

Tolerance toleranceOf(const sim::PlannedPass& planned, const Setup& setup, const Checker& checker) {
  const auto does = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::find_first_of(planned.operations, names) != planned.operations.end();
  };
  const bool half = setup.settings.halfFields();
  // A store that is left to the device may truncate, which doubles its error.
  Tolerance tolerance{roundingError(half) * (setup.settings.rounding == Rounding::native ? 2 : 1)};
  if (does({"predict", "correct", "advect", "soot", "shadow_march", "raymarch"})) {
    // Neighbours in the seeded fields differ by half their largest value at most. The filter may
    // also round its result to the format of the image.
    tolerance.bound += checker.filterError() / 2 + roundingError(half);
  }
  if (does({"confine"})) {
    // Its direction is a ratio of differences, which amplifies FP32 rounding.
    tolerance.bound += 16 * roundingError(false);
  }
  if (does({"raymarch"})) {
    // The table of colours is FP16, and linear between its entries.
    tolerance.bound += 0.002 + halfRoundoff;
  }
  if (does({"correct"})) tolerance.ignoredShare = 0.03;
  if (does({"advect"}) && does({"react"})) tolerance.ignoredShare = 0.01;
  if (does({"raymarch", "shadow_march"}) && !setup.scene.obstacles.empty())
    tolerance.ignoredShare = 0.02;
  return tolerance;
}

void checkPasses(Checker& checker, const Setup& setup,
                 const std::set<std::string_view>& checkedElsewhere) {
  const auto simulation = checker.simulation(setup);
  State state = seed(*simulation, 1);
  state.step = ++simulation->world().step;
  for (const sim::PlannedPass& planned : simulation->plan()) {
    const sim::Pass& pass = *planned.pass;
    checker.forgetKernels();
    simulation->record(pass);
    State expected = state;
    for (const Data data : pass.writes) download(*simulation, data, state);
    if (checkedElsewhere.contains(pass.name)) continue;
    for (const std::string_view operation : planned.operations)
      reference::apply(expected, operation);

    // The next pass starts from the device's values, so that each is judged alone.
    const Tolerance tolerance = toleranceOf(planned, setup, checker);
    double error = 0;
    for (const Data data : pass.writes) {
      const std::vector<Samples> actual = samplesOfData(state, data);
      const std::vector<Samples> wanted = samplesOfData(expected, data);
      for (size_t i = 0; i < actual.size(); ++i) {
        error =
            std::max(error, reference::worstError(actual[i], wanted[i], tolerance.ignoredShare));
      }
    }
    checker.report(pass.name, error, tolerance.bound);
  }
}

std::set<std::string_view> passNames(const Setup& setup) {
  std::set<std::string_view> names;
  for (const sim::PlannedPass& planned : sim::planFrame(setup)) names.insert(planned.pass->name);
  return names;
}

}  // namespace

std::vector<CheckGroup> passChecks() {
  constexpr Walls someWalls{0b100110};
  std::vector<CheckGroup> groups;
  for (const Precision precision : {Precision::fp32, Precision::fp16, Precision::hybrid}) {
    const auto add = [&](const std::string& name, const Setup& setup,
                         std::set<std::string_view> skipped = {}) {
      skipped.insert("solve");
      groups.push_back({fmt::format("passes/{}/{}", nameOf(precision), name), precision,
                        [=](Checker& checker) { checkPasses(checker, setup, skipped); }});
    };
    for (const Fusion fusion : {Fusion::split, Fusion::fused}) {
      const Settings base{
          .precision = precision, .fusion = fusion, .solver = Solver::rbgs, .sweeps = 2};
      Settings other = base;
      other.advection = Advection::semiLagrangian;
      other.shadow = Shadow::half;
      other.solverImpl = SolverImpl::textbook;
      const Setup plain = seededSetup(base, someWalls, false);
      add(nameOf(fusion), plain);
      add(nameOf(fusion) + "-semi_lagrangian-half-textbook-closed",
          seededSetup(other, Walls::all(), false));
      if (precision == Precision::hybrid) continue;
      add(nameOf(fusion) + "-obstacles",
          seededSetup(base, {~someWalls.faces & Walls::all().faces}, true));

      // Any other setting that brings a pass of its own.
      std::set<std::string_view> known = passNames(plain);
      known.merge(passNames(seededSetup(other, someWalls, false)));
      for (const Alternative& alternative : alternativesTo(base)) {
        const Setup setup = seededSetup(alternative.settings, someWalls, false);
        if (alternative.settings.fusion != fusion || std::ranges::includes(known, passNames(setup)))
          continue;
        add(nameOf(fusion) + "-" + alternative.change, setup, known);
      }
    }
  }
  return groups;
}

}  // namespace pyro::bench

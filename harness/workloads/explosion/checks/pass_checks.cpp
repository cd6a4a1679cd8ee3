// Each pass of a frame against the CPU reference of the operations that it stands for.

#include <fmt/core.h>

#include <iterator>
#include <set>

#include "explosion/cases/survey.hpp"
#include "explosion/checks/checks.hpp"
#include "explosion/checks/seeded.hpp"
#include "explosion/reference/errors.hpp"

namespace pyro::explosion {
namespace {

using reference::Samples;
using reference::samplesOf;
using reference::State;
using reference::Tie;

// The error of each value of a field, relative to the largest of its part.
void addErrors(std::string_view name, const State& actual, const State& expected, Samples& errors) {
  const Volume<reference::Vec4> found = actual.field(name);
  const Volume<reference::Vec4> wanted = expected.field(name);
  int first = 0;
  for (const Field::Part& part : fieldNamed(name).parts) {
    std::ranges::copy(reference::scaledErrors(samplesOf(found, first, part.channels),
                                              samplesOf(wanted, first, part.channels)),
                      std::back_inserter(errors));
    first += part.channels;
  }
}

// A pass of the user's must also leave alone what it says that it only reads.
std::vector<std::string> fieldsToCompare(const Pass& pass) {
  std::vector<std::string> fields = pass.writes;
  for (const Input& input : pass.reads) {
    if (pass.kernel.isUsers && !pass.writesField(input.field) &&
        fieldNamed(input.field).storage != Field::Storage::lookupTable)
      fields.push_back(input.field);
  }
  return fields;
}

// What any of the basic passes declares, each once.
template <class T>
std::vector<T> declaredIn(const PlannedPass& planned, const Settings& settings,
                          std::vector<T> Pass::*list) {
  std::vector<T> all;
  for (const std::string& operation : planned.operations) {
    const Pass pass = basicPass(operation, settings);
    for (const T& each : pass.*list) {
      if (std::ranges::count(all, each) == 0) all.push_back(each);
    }
  }
  return all;
}

// The error that a right kernel may have, relative to the largest value.
double boundOf(const PlannedPass& planned, const Setup& setup, const Checker& checker) {
  const Settings& settings = setup.settings;
  const bool half = settings.halfFields();
  // A store that is left to the device may truncate, and one at random go either way, which doubles
  // its error.
  const bool mayTruncate = settings.rounding != Rounding::nearest || planned.pass->kernel.isUsers;
  double bound = roundingError(half) * (mayTruncate ? 2 : 1);
  for (const ErrorSource source : declaredIn(planned, settings, &Pass::errors))
    bound += source(setup, checker.filterError());
  return bound;
}

// Every way in which the pass's close decisions can fall, those with the fewest tipped first.
std::vector<std::vector<Tie>> outcomesOf(const PlannedPass& planned, const Settings& settings) {
  const std::vector<Tie> ties = declaredIn(planned, settings, &Pass::ties);
  std::vector<std::vector<Tie>> outcomes(size_t{1} << ties.size());
  for (size_t set = 0; set < outcomes.size(); ++set) {
    for (size_t i = 0; i < ties.size(); ++i) {
      if (set >> i & 1U) outcomes[set].push_back(ties[i]);
    }
  }
  // A ray that grazes an obstacle either hits it or misses it.
  std::erase(outcomes, std::vector{Tie::grazingHit, Tie::grazingMiss});
  std::ranges::stable_sort(outcomes, {}, [](const auto& tipped) { return tipped.size(); });
  return outcomes;
}

// The worst error of any value. None is set aside: one that lies at a threshold must match what
// the other side of it gives. `errorsIf` gives each value's error for one outcome.
Measurement worstOverOutcomes(const PlannedPass& planned, const Settings& settings, double bound,
                              const std::function<Samples(const reference::Ties&)>& errorsIf) {
  Samples least;
  for (const std::vector<Tie>& tipped : outcomesOf(planned, settings)) {
    const Samples errors = errorsIf({bound, tipped});
    if (least.empty()) least = errors;
    for (size_t i = 0; i < least.size(); ++i) least[i] = std::min(least[i], errors[i]);
    if (std::ranges::max(least) <= bound) break;
  }
  return {std::ranges::max(least), bound};
}

// Takes a seeded frame through the CPU reference, and can run any one of its passes on the device
// from the reference's values. Its passes are checked in their order.
class FrameWalk {
 public:
  FrameWalk(Setup setup, Shapes shapes) : setup_(std::move(setup)), shapes_(shapes) {}

  const std::vector<PlannedPass>& plan() const { return plan_; }

  Measurement checkPass(Checker& checker, size_t index) {
    const PlannedPass& planned = plan_[index];
    const auto [before, after] = runPass(checker, index);
    // A sparse shadow is left out where no ray looks. The scalars must be whole.
    const reference::Scalar shadowKept =
        planned.pass->writesField("shadow") ? storedCellsOfShadow() : reference::Scalar();
    const auto errorsIf = [&, &before = before, &after = after](const reference::Ties& ties) {
      State expected = before;
      expected.ties = ties;
      for (const std::string& operation : planned.operations) applyOnCpu(expected, operation);
      for (size_t i = 0; i < shadowKept.values.size(); ++i)
        expected.shadow.values[i] *= shadowKept.values[i];
      Samples errors;
      for (const std::string& field : fieldsToCompare(*planned.pass))
        addErrors(field, after, expected, errors);
      return errors;
    };
    return worstOverOutcomes(planned, setup_.settings, boundOf(planned, before.setup, checker),
                             errorsIf);
  }

  // The background and the tone map, from the radiance that the device found.
  Measurement checkPixels(Checker& checker) {
    State state = runPass(checker, plan_.size() - 1).second;
    const Picture picture = simulation_->picture();
    const auto errorsIf = [&](const reference::Ties& ties) {
      state.ties = ties;
      Samples errors = samplesOf(reference::toneMap(state));
      for (size_t i = 0; i < errors.size(); ++i)
        errors[i] = std::abs(picture.bytes[i] / 255.0 - errors[i]);
      return errors;
    };
    // Vulkan may round to either neighbouring level. An obstacle's light is a filtered read.
    const double bound =
        1.0 / 255 +
        (setup_.scene.obstacles.empty() && !setup_.render.ground ? 0 : checker.filterError() / 4);
    return worstOverOutcomes(plan_.back(), setup_.settings, bound, errorsIf);
  }

 private:
  // What the device holds before the pass and after it.
  std::pair<State, State> runPass(Checker& checker, size_t index) {
    if (!simulation_) {
      simulation_ = simulationFor(checker, setup_, shapes_);
      state_ = seed(*simulation_, 1);
      state_.step = ++simulation_->world().step;
      for (const Field& field : allFields()) {
        if (field.isStateWith(setup_.settings)) inputs_.emplace_back(field.name);
      }
    }
    for (; done_ < index; ++done_) {
      // The blocks of later passes come from what the earlier ones have done.
      if (setup_.settings.isSparse() && recorded_ != done_) {
        uploadInputs();
        simulation_->record(*simulation_->plan()[done_].pass);
      }
      for (const std::string& operation : plan_[done_].operations) applyOnCpu(state_, operation);
      // Some share their memory, so they are uploaded in the order of their last writing.
      for (const std::string& field : plan_[done_].pass->writes) {
        std::erase(inputs_, field);
        inputs_.push_back(field);
      }
    }
    State before = uploadInputs();
    recorded_ = index;
    checker.forgetKernels();
    simulation_->record(*simulation_->plan()[index].pass);
    State after = before;
    for (const std::string& field : fieldsToCompare(*plan_[index].pass))
      download(*simulation_, field, after);
    return {std::move(before), std::move(after)};
  }

  // 1 where a cell is stored, and otherwise 0. It overwrites the device's shadow.
  reference::Scalar storedCellsOfShadow() {
    State ones = state_;
    ones.shadow = reference::Scalar(setup_.shadowGrid(), 1);
    upload(*simulation_, "shadow", ones);
    download(*simulation_, "shadow", ones);
    return ones.shadow;
  }

  // Returns what the device then holds.
  State uploadInputs() {
    State held = state_;
    for (const std::string& field : inputs_) {
      upload(*simulation_, field, held);
      download(*simulation_, field, held);
    }
    return held;
  }

  Setup setup_;
  Shapes shapes_;
  std::vector<PlannedPass> plan_ = planFrame(setup_);
  std::unique_ptr<Simulation> simulation_;
  State state_{Setup{.grid = Grid(1)}};  // after the first `done_` passes
  size_t done_ = 0;
  std::optional<size_t> recorded_;
  std::vector<std::string> inputs_;
};

// Some kernels look for solids only in the groups near an obstacle. Here there is one, which is
// small, and far from where it began.
void addFastObstacleChecks(std::vector<Check>& checks) {
  // A row of 33 needs one bit of a second word.
  for (const auto& [name, sign, row] :
       {std::tuple("rising", 1.0, 39), {"falling", -1.0, 39}, {"narrow", 1.0, 33}}) {
    Setup setup =
        crowdedSetup({.fusion = Fusion::fused, .solver = Solver::rbgs, .sweeps = 1}, Walls::none());
    setup.grid.x = row;
    const Vec3 velocity = sign * Vec3(70, 50, 40);
    setup.scene.obstacles = {{.center = Vec3(3.63, 2.41, 2.9) - velocity * setup.scene.dt,
                              .radius = 0.45,
                              .velocity = velocity}};
    for (Check& check :
         checksOfFrame(fmt::format("passes/fp32/fused-{}-obstacle", name), setup, Shapes::other)) {
      if (check.name == "move_obstacles" || check.name == "confine_diverge")
        checks.push_back(std::move(check));
    }
  }
}

}  // namespace

std::vector<Check> checksOfFrame(const std::string& group, const Setup& setup, Shapes shapes) {
  const auto walk = std::make_shared<FrameWalk>(setup, shapes);
  const Precision precision = setup.settings.precision;
  const bool canBeSealed = setup.scene.walls == Walls::all() || setup.scene.obstaclesMove();
  std::vector<Check> checks;
  for (size_t i = 0; i < walk->plan().size(); ++i) {
    const std::string name(walk->plan()[i].pass->name);
    if (walk->plan()[i].pass->writes.empty() || name == "solve" ||
        (name == "remove_mean" && !canBeSealed))
      continue;
    checks.push_back(
        {group, name, precision, [=](Checker& checker) { return walk->checkPass(checker, i); }});
  }
  checks.push_back(
      {group, "pixels", precision, [=](Checker& checker) { return walk->checkPixels(checker); }});
  if (setup.settings.isSparse())
    std::ranges::move(checksOfBlocks(group, setup, shapes), std::back_inserter(checks));
  if (setup.settings.isAdaptive())
    std::ranges::move(checksOfLevels(group, setup, shapes), std::back_inserter(checks));
  return checks;
}

std::vector<Check> passChecks() {
  const auto& [someWalls, otherWalls, thirdWalls] = tellingWalls;
  std::vector<Check> checks;
  for (const Precision precision : {Precision::fp32, Precision::fp16, Precision::hybrid}) {
    std::set<std::string> checkedPasses;
    const auto add = [&](const std::string& name, const Setup& setup, Shapes shapes = Shapes::tuned,
                         bool newPassesOnly = false) {
      for (Check& check :
           checksOfFrame(fmt::format("passes/{}/{}", nameOf(precision), name), setup, shapes)) {
        if (checkedPasses.insert(check.name).second || !newPassesOnly)
          checks.push_back(std::move(check));
      }
    };
    for (const Fusion fusion : {Fusion::split, Fusion::fused}) {
      const Settings base{
          .precision = precision, .fusion = fusion, .solver = Solver::rbgs, .sweeps = 2};
      Settings other = base;
      other.advection = Advection::semiLagrangian;
      other.shadow = Shadow::half;
      other.solverImpl = SolverImpl::textbook;
      add(nameOf(fusion), seededSetup(base, someWalls, false));
      add(nameOf(fusion) + "-semi_lagrangian-half-textbook-closed",
          seededSetup(other, Walls::all(), false));
      if (precision == Precision::hybrid) continue;
      add(nameOf(fusion) + "-obstacles", seededSetup(base, otherWalls, true));
      if (precision == Precision::fp32)
        add(nameOf(fusion) + "-other-shapes", crowdedSetup(base, thirdWalls), Shapes::other);

      // Any other setting that brings a pass of its own.
      for (const Alternative& alternative : alternativesTo(base)) {
        if (alternative.settings.fusion != fusion || alternative.settings.advectsApart()) continue;
        add(nameOf(fusion) + "-" + alternative.change,
            seededSetup(alternative.settings, someWalls, false), Shapes::tuned, true);
      }
    }
  }
  addFastObstacleChecks(checks);
  return checks;
}

}  // namespace pyro::explosion

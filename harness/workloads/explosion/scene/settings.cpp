#include "base/text.hpp"
#include "explosion/scene/codecs.hpp"
#include "scenario/codecs.hpp"

namespace pyro::explosion {

using namespace codec;

namespace {

// On the command line, "none" is easier to put in a list than null.
template <class T>
Codec<std::optional<T>> orNone(const Codec<T>& inner) {
  const Codec<std::optional<T>> value = optional(inner);
  return {[=](const Node& node, std::optional<T>& target) {
            const auto* text = node.value().get_ptr<const std::string*>();
            if (text && lowercase(trimmed(*text)) == "none") return target.reset();
            value.read(node, target);
          },
          value.write, eitherSchema(value.schema, oneOf({"none"}).schema)};
}

// A list of names, or the names joined by "+", which is how they are written.
Codec<std::vector<std::string>> passNamesCodec() {
  const auto joined = orNone(nameCodec());
  const auto listed = list(nameCodec());
  return {[=](const Node& node, std::vector<std::string>& names) {
            if (node.value().is_array()) return listed.read(node, names);
            const std::optional<std::string> text = joined.decode(node);
            names = text ? split(*text, '+') : std::vector<std::string>();
          },
          [](const std::vector<std::string>& names) {
            return names.empty() ? Json() : Json(join(names, "+"));
          },
          eitherSchema(listed.schema, joined.schema)};
}

}  // namespace

void Settings::useSolverOf(const Settings& other) {
  const auto take = [&](auto... members) { ((this->*members = other.*members), ...); };
  take(&Settings::solver, &Settings::solverImpl, &Settings::sweeps, &Settings::omega,
       &Settings::cycles, &Settings::preSmooth, &Settings::postSmooth, &Settings::smootherOmega,
       &Settings::tolerance, &Settings::maxIterations, &Settings::warmStart,
       &Settings::cyclePrecision, &Settings::coarseSolver);
}

std::optional<std::string> Settings::whyUnsupported() const {
  const bool textbook = solverImpl == SolverImpl::textbook;
  if (solver == Solver::direct && textbook) return "the direct solver has no textbook form";
  if (halfCycles() && (!multigrid() || textbook))
    return "cycle_precision fp16 is for the tuned vcycle and mgpcg";
  if (halfCycles() && halfPressure())
    return "cycle_precision fp16 needs an FP32 pressure; for FP16 fields, set precision to hybrid";
  if (conserves() && isSparse())
    return "conservative advection needs dense storage, because it leaves no block of even air";
  if (cyclesEndDirectly() && textbook) return "coarse_solver direct has no textbook form";
  if (!isAdaptive()) return std::nullopt;
  if (!isSparse())
    return "an adaptive velocity follows the blocks of the smoke, so it needs storage sparse";
  if (isStaggered()) return "an adaptive velocity has no staggered layout";
  if (solver != Solver::vcycle || textbook || halfCycles())
    return "an adaptive velocity needs the tuned vcycle, with cycle_precision same";
  return std::nullopt;
}

void Settings::useLayoutOf(const Settings& other) {
  velocityGrid = other.velocityGrid;
  storage = other.storage;
  sparseThreshold = other.sparseThreshold;
  poolShare = other.poolShare;
  velocityStorage = other.velocityStorage;
}

// A new setting goes last here.
const std::vector<Key<Settings>>& settingKeys() {
  static const std::vector<Key<Settings>> keys{
      key("precision", &Settings::precision, choice<Precision>(),
          "Storage format. hybrid keeps FP16 fields and an FP32 pressure."),
      key("rounding", &Settings::rounding, choice<Rounding>(),
          "FP16 stores round to nearest, do whatever the device does, or round fields at random."),
      key("shadow", &Settings::shadow, choice<Shadow>(), "Resolution of the shadow volume."),
      key("fusion", &Settings::fusion, choice<Fusion>(),
          "A dispatch for each operation, or as few as the data flow allows."),
      key("advection", &Settings::advection, choice<Advection>(),
          "Advection scheme. conservative moves the scalars by fluxes, and the velocity by "
          "MacCormack."),
      key("solver", &Settings::solver, choice<Solver>(), "Pressure solver."),
      key("solver_impl", &Settings::solverImpl, choice<SolverImpl>(),
          "textbook uses 3D images, one thread a cell and 8x8x8 groups."),
      key("sweeps", &Settings::sweeps, integer(1, 100'000),
          "Iterations of jacobi, rbgs and sor. A sweep covers both colours."),
      key("omega", &Settings::omega, numberBetween(0, 2), "Relaxation factor of sor."),
      key("cycles", &Settings::cycles, orNone(integer(1, 1000)),
          "Iterations of vcycle, mgpcg and direct. By default 1, but among obstacles direct goes "
          "on until it is exact."),
      key("pre_smooth", &Settings::preSmooth, integer(0, 64), "Sweeps before each restriction."),
      key("post_smooth", &Settings::postSmooth, integer(0, 64), "Sweeps after each prolongation."),
      key("smoother_omega", &Settings::smootherOmega, numberBetween(0, 2),
          "Relaxation factor inside a V-cycle."),
      key("tolerance", &Settings::tolerance, orNone(numberBetween(0, 1)),
          "A relative residual to stop at, in place of a fixed count."),
      key("max_iterations", &Settings::maxIterations, integer(1, 1'000'000),
          "The most sweeps or cycles spent on reaching the tolerance."),
      key("warm_start", &Settings::warmStart, flag(),
          "Start each solve from the last step's pressure."),
      key("shaders", &Settings::shaders, orNone(pathCodec()),
          "A folder of shaders that replace the built-in ones, as for --shaders."),
      key("use", &Settings::use, passNamesCodec(),
          "The names of the scenario's `passes` that this variant runs."),
      key("velocity_grid", &Settings::velocityGrid, choice<VelocityGrid>(),
          "Resolution of the velocity, the forces and the pressure."),
      key("storage", &Settings::storage, choice<Sparsity>(),
          "sparse keeps the scalars and the shadow only in the blocks that need them."),
      key("sparse_threshold", &Settings::sparseThreshold, numberBetween(0, 1),
          "The soot, the fuel or the thousands of kelvin above which a cell keeps its block."),
      key("pool_share", &Settings::poolShare, orNone(number(0.001, 1)),
          "The share of the blocks that the scalars have room for. Without it, the room grows."),
      key("shadow_method", &Settings::shadowMethod, choice<ShadowMethod>(),
          "A march of shadow_steps from each cell, or a sweep with one sample a cell."),
      key("velocity_layout", &Settings::velocityLayout, choice<VelocityLayout>(),
          "staggered keeps the velocity on the faces of the cells, where the projection is exact."),
      key("cycle_precision", &Settings::cyclePrecision, choice<CyclePrecision>(),
          "fp16 runs the V-cycles in FP16, on the scaled residual of an FP32 pressure."),
      key("substeps", &Settings::substeps, integer(1, 64),
          "Each step is made of this many shorter ones."),
      key("velocity_storage", &Settings::velocityStorage, choice<VelocityStorage>(),
          "adaptive has the cells of velocity_grid only near the smoke, inside coarser levels."),
      key("coarse_solver", &Settings::coarseSolver, choice<CoarseSolver>(),
          "A V-cycle ends with sweeps on its coarsest level, or solves a coarse level exactly."),
  };
  return keys;
}

Json standardFormOf(const Settings& settings) {
  Json values = Json::object();
  for (const Key<Settings>& setting : settingKeys())
    values[setting.name] = setting.codec.write(settings);
  return values;
}

const Codec<Settings>& settingsCodec() {
  static const Codec<Settings> settings = object(settingKeys());
  return settings;
}

}  // namespace pyro::explosion

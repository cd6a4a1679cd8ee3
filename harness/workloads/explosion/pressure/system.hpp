#pragma once

#include <memory>

#include "explosion/launch/reduction.hpp"
#include "explosion/pressure/domain.hpp"

namespace pyro::explosion {

// The pressure equation on one level of a domain.
struct System {
  const Domain* domain = nullptr;
  size_t depth = 0;
  Array pressure{};
  Array rhs{};

  const kernels::Level& level() const { return domain->levels()[depth]; }
  // The size of one of its arrays, and of its faces: the units of a kernel's traffic.
  uint64_t bytes() const { return rhs.bytes(); }
  uint64_t faceBytes() const {
    return !domain->hasSolids() ? 0
           : rhs.levels()       ? rhs.levels()->cellsOf(ALL_LEVELS)
                                : cellCount(rhs.size());
  }
};

// Whether packed rows need no padding, and all cells pair up under coarse ones.
inline bool hasRegularSides(Grid grid) {
  return grid % Grid(8, 2, 2) == Grid(0);
}

// SWITCH_REGULAR for the tuned kernels, where the system's level allows it.
inline shader::Constants shortcutsFor(const System& system, SolverImpl impl) {
  const kernels::Level& level = system.level();
  const bool regular = level.lastWidth == glm::vec3(1) && hasRegularSides(level.size);
  return shader::Constants().with(SWITCH_REGULAR, impl == SolverImpl::tuned && regular);
}

// One way of improving a system's pressure.
class Method {
 public:
  virtual ~Method() = default;

  // Called before the first iteration of each solve.
  virtual void begin(const Launcher& /*launch*/) {}
  virtual void iterate(const Launcher& launch, System& system) = 0;
  // False if an iteration ignores what the pressure holds.
  virtual bool takesGuess() const { return true; }
  // After the pool of an adaptive velocity has grown.
  virtual void makeRoom(gpu::Arena& /*arena*/) {}
  // One iteration from a zero guess, whatever the pressure holds.
  virtual void approximate(const Launcher& launch, System& system) {
    if (takesGuess()) system.pressure.clear(launch.stream());
    iterate(launch, system);
  }
};

std::unique_ptr<Method> makeJacobi(gpu::Arena& arena, const Domain& domain,
                                   const Settings& settings);
std::unique_ptr<Method> makeRedBlack(const Settings& settings);
std::unique_ptr<Method> makeHalfCycles(gpu::Arena& arena, const Domain& domain,
                                       const Settings& settings);
std::unique_ptr<Method> makeLevelCycles(gpu::Arena& arena, const Domain& domain,
                                        const FlowLevels& levels, const Settings& settings);
// The pressure and its right-hand side, the residual and the correction.
inline constexpr int arraysInLevels = 4;
std::unique_ptr<Method> makeConjugateGradients(gpu::Arena& arena, const Domain& domain,
                                               const Settings& settings,
                                               std::unique_ptr<Method> preconditioner);

// A kernel in the article's shape, which is never tuned, or in the tuned one.
class SolverKernel {
 public:
  explicit SolverKernel(Kernel tuned) : tuned_(std::move(tuned)) {}

  const Kernel* forImpl(SolverImpl impl) const {
    return impl == SolverImpl::tuned ? &tuned_ : &textbook_;
  }

 private:
  Kernel tuned_;
  Kernel textbook_{tuned_.shader, tuned_.shader, {.group = {8, 8, 8}}};
};

// Group shapes for kernels that work on packed rows, which are an eighth as long as the grid.
std::vector<glm::ivec3> packedGroups();

enum Colour { red, black };

// Relaxes in place, with a dispatch for each colour of each sweep.
void relax(const Launcher& launch, const System& system, SolverImpl impl, double omega,
           Colour first, int sweeps);

void storeResidual(const Launcher& launch, const System& system, SolverImpl impl,
                   const Array& residual);

// Leaves the squared norms of the residual, the rhs and the pressure in the reduction's partials.
void sumSquares(const Launcher& launch, const System& system, const Reduction& reduction);

}  // namespace pyro::explosion

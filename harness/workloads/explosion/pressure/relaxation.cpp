#include "explosion/pressure/system.hpp"

namespace pyro::explosion {
namespace {

SearchSpace smootherSpace() {
  return {packedGroups(), {{1, 1, 1}, {1, 1, 2}, {1, 2, 1}, {1, 2, 2}, {1, 1, 4}}};
}

const SolverKernel smooth({.name = "smooth",
                           .fp32 = {{8, 8, 4}, {1, 2, 1}},
                           .fp16 = {{8, 8, 4}},
                           .space = smootherSpace()});
const SolverKernel jacobi({.name = "jacobi", .fp32 = {{8, 8, 2}}, .space = {packedGroups()}});
const SolverKernel residualKernel({.name = "residual",
                                   .fp32 = {{8, 8, 2}},
                                   .space = {packedGroups()}});

class Jacobi : public Method {
 public:
  Jacobi(gpu::Arena& arena, const Domain& domain, const Settings& settings)
      : impl_(settings.solverImpl), next_(arena, domain.grid(), settings) {}

  void begin(const Launcher& /*launch*/) override { backwards_ = 0; }

  void iterate(const Launcher& launch, System& system) override {
    launch.stream().setLabel(stage::pressure, "jacobi");
    launch({jacobi.forImpl(impl_),
            next_.runExtent(),
            {{}, system.domain->faces(), system.pressure, system.rhs, next_},
            kernels::SolverParams{.level = system.level(), .backwards = backwards_},
            3 * system.bytes() + system.faceBytes(),
            shortcutsFor(system, impl_)});
    std::swap(system.pressure, next_);
    if (impl_ == SolverImpl::tuned) backwards_ = 1 - backwards_;
  }

 private:
  SolverImpl impl_;
  Array next_;
  int backwards_ = 0;
};

class RedBlack : public Method {
 public:
  explicit RedBlack(const Settings& settings)
      : impl_(settings.solverImpl), omega_(settings.solver == Solver::sor ? settings.omega : 1) {}

  void iterate(const Launcher& launch, System& system) override {
    launch.stream().setLabel(stage::pressure, "smooth");
    relax(launch, system, impl_, omega_, red, 1);
  }

 private:
  SolverImpl impl_;
  double omega_;
};

}  // namespace

std::vector<glm::ivec3> packedGroups() {
  return {{8, 8, 8},  {4, 4, 4},  {4, 8, 4},  {8, 4, 2},  {8, 4, 4},  {8, 8, 2},  {8, 8, 4},
          {8, 16, 1}, {16, 2, 2}, {16, 4, 2}, {16, 4, 4}, {16, 8, 1}, {16, 8, 2}, {32, 2, 1},
          {32, 2, 2}, {32, 4, 1}, {32, 4, 2}, {32, 4, 4}, {32, 8, 1}, {64, 2, 2}};
}

void relax(const Launcher& launch, const System& system, SolverImpl impl, double omega,
           Colour first, int sweeps) {
  for (int i = 0; i < 2 * sweeps; ++i) {
    const int colour = (first + i) % 2;
    const kernels::SolverParams params{.level = system.level(),
                                       .omega = static_cast<float>(omega),
                                       .colour = colour,
                                       .backwards = impl == SolverImpl::tuned && colour == red};
    // It reads all the pressure and half the rhs, and writes half the pressure.
    launch({smooth.forImpl(impl),
            system.rhs.runExtent(),
            {{}, system.domain->faces(), system.pressure, system.rhs},
            params,
            2 * system.bytes() + system.faceBytes() / 2,
            shortcutsFor(system, impl)});
  }
}

void storeResidual(const Launcher& launch, const System& system, SolverImpl impl,
                   const Array& residual) {
  launch({residualKernel.forImpl(impl),
          residual.runExtent(),
          {{}, system.domain->faces(), system.pressure, system.rhs, residual},
          kernels::SolverParams{system.level()},
          3 * system.bytes() + system.faceBytes(),
          shortcutsFor(system, impl)});
}

std::unique_ptr<Method> makeJacobi(gpu::Arena& arena, const Domain& domain,
                                   const Settings& settings) {
  return std::make_unique<Jacobi>(arena, domain, settings);
}

std::unique_ptr<Method> makeRedBlack(const Settings& settings) {
  return std::make_unique<RedBlack>(settings);
}

}  // namespace pyro::explosion

#include "explosion/pressure/system.hpp"

namespace pyro::explosion {
namespace {

const Kernel products = Reduction::kernel("cg_products");
const Kernel factor = Reduction::kernel("cg_factor");
const SolverKernel update({.name = "cg_update", .space = {packedGroups()}});

// Conjugate gradients, with a symmetric preconditioner. The residual is recomputed in each
// iteration and the step is an exact line search. That costs no more than the usual recurrences,
// and stays stable at the rounding floor, in FP16 too.
class ConjugateGradients : public Method {
 public:
  ConjugateGradients(gpu::Arena& arena, const Domain& domain, const Settings& settings,
                     std::unique_ptr<Method> preconditioner)
      : impl_(settings.solverImpl),
        preconditioner_(std::move(preconditioner)),
        correction_{&domain, 0, {arena, domain.grid(), settings}, {arena, domain.grid(), settings}},
        direction_(arena, domain.grid(), settings),
        reduction_(arena, domain.grid()),
        state_(arena.buffer(2 * sizeof(float))) {}

  void begin(const Launcher& launch) override {
    label(launch);
    launch.stream().run(frame::Clear{state_});
    preconditioner_->begin(launch);
  }

  void iterate(const Launcher& launch, System& system) override {
    label(launch);
    storeResidual(launch, system, impl_, correction_.rhs);
    // Rounding leaves a mean that no pressure can remove. The cycle would amplify it without bound,
    // and once the rest of the residual is as small, it would spoil every step.
    system.domain->regions().removeMeans(launch, correction_.rhs);
    preconditioner_->approximate(launch, correction_);
    label(launch);
    combine(launch, newDirection, direction_, correction_.pressure);
    combine(launch, stepAlongIt, system.pressure, direction_);
  }

 private:
  // The `mode` of the kernels.
  enum Stage { newDirection, stepAlongIt };

  static void label(const Launcher& launch) {
    launch.stream().setLabel(stage::pressure, "conjugate_gradients");
  }

  // Finds the stage's factor from products of `other`, and combines `other` into `target` with it.
  void combine(const Launcher& launch, Stage stage, const Array& target, const Array& other) const {
    const kernels::SolverParams params{.level = correction_.level(), .mode = stage};
    const frame::Buffer& faces = correction_.domain->faces();
    const uint64_t bytes = correction_.bytes();
    launch({&products,
            reduction_.work(),
            {reduction_.partials(), faces, other, correction_.rhs},
            params,
            2 * bytes});
    launch({&factor,
            glm::ivec3(1),
            {reduction_.partials(), state_},
            glm::ivec2(reduction_.partialCount(), stage),
            reduction_.partials().bytes});
    launch({update.forImpl(impl_),
            target.runExtent(),
            {state_, faces, target, other},
            params,
            3 * bytes});
  }

  SolverImpl impl_;
  std::unique_ptr<Method> preconditioner_;
  System correction_;  // its rhs is the residual
  Array direction_;
  Reduction reduction_;
  frame::Buffer state_;
};

}  // namespace

std::unique_ptr<Method> makeConjugateGradients(gpu::Arena& arena, const Domain& domain,
                                               const Settings& settings,
                                               std::unique_ptr<Method> preconditioner) {
  return std::make_unique<ConjugateGradients>(arena, domain, settings, std::move(preconditioner));
}

}  // namespace pyro::explosion

#include <cmath>

#include "explosion/launch/reduction.hpp"
#include "explosion/pressure/vcycle.hpp"

namespace pyro::explosion {
namespace {

const Kernel chooseScale = Reduction::kernel("choose_scale");
const Kernel scaleResidual{
    .name = "scale_residual", .fp32 = {{8, 8, 2}}, .space = {packedGroups()}};
const Kernel addScaled{.name = "add_scaled", .space = {packedGroups()}};

Settings inHalf(Settings settings) {
  settings.precision = Precision::fp16;
  return settings;
}

// The norm of a residual whose correction stays 16 times under the largest FP16 number. That grows
// with the grid's length, and shrinks with the cross-section over which a source spreads.
float safeNorm(Grid grid) {
  const double side = std::max({grid.x, grid.y, grid.z});
  const double section = static_cast<double>(cellCount(grid)) / side;
  return static_cast<float>(4096 / (1 + std::sqrt(std::pow(side, 3) / section)));
}

// V-cycles in FP16 on the residual of an FP32 pressure. FP16 then rounds only the correction, which
// shrinks with the residual, so the solve goes on to the floor of FP32.
class HalfCycles : public Method {
 public:
  HalfCycles(gpu::Arena& arena, const Domain& domain, const Settings& settings)
      : cycle_(arena, domain, inHalf(settings)),
        correction_{&domain,
                    0,
                    {arena, domain.grid(), inHalf(settings)},
                    {arena, domain.grid(), inHalf(settings)}},
        reduction_(arena, domain.grid()),
        scale_(arena.image(Grid(1), {1})) {}

  void begin(const Launcher& /*launch*/) override { done_ = 0; }

  void iterate(const Launcher& launch, System& system) override {
    // A scale costs a pass over memory, and FP16 has the range for what a few cycles gain.
    constexpr int cyclesAtAScale = 3;
    if (done_++ % cyclesAtAScale == 0) findScale(launch, system);
    const auto convert = [&](const Kernel& kernel, const Array& scaled, uint64_t faceBytes) {
      launch.stream().setLabel(stage::pressure, kernel.name);
      launch({&kernel,
              scaled.runExtent(),
              {scale_, system.domain->faces(), system.pressure, system.rhs, scaled},
              kernels::SolverParams{system.level()},
              2 * system.bytes() + scaled.bytes() + faceBytes,
              shortcutsFor(system, SolverImpl::tuned)});
    };
    convert(scaleResidual, correction_.rhs, system.faceBytes());
    cycle_.approximate(launch.forSolverIn(Precision::fp16), correction_);
    convert(addScaled, correction_.pressure, 0);
  }

 private:
  void findScale(const Launcher& launch, const System& system) const {
    struct NormParams {
      int partialCount;
      float wantedNorm;
    };
    launch.stream().setLabel(stage::pressure, chooseScale.name);
    sumSquares(launch, system, reduction_);
    launch({&chooseScale,
            glm::ivec3(1),
            {reduction_.partials(), scale_},
            NormParams{reduction_.partialCount(), safeNorm(system.domain->grid())},
            reduction_.partials().bytes});
  }

  VCycle cycle_;
  System correction_;
  Reduction reduction_;
  frame::Image scale_;
  int done_ = 0;
};

}  // namespace

std::unique_ptr<Method> makeHalfCycles(gpu::Arena& arena, const Domain& domain,
                                       const Settings& settings) {
  return std::make_unique<HalfCycles>(arena, domain, settings);
}

}  // namespace pyro::explosion

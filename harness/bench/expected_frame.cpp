#include "bench/expected_frame.hpp"

#include <fmt/core.h>

namespace pyro::bench {

ExpectedFrame::ExpectedFrame(sim::Simulation& simulation, gpu::Placement placement)
    : arena_(simulation.world().launch.device(), placement),
      fields_(arena_, simulation.world().setup.grid, simulation.world().setup.settings),
      meter_(arena_, simulation.world().setup.grid),
      picture_(simulation.picture()) {
  simulation.save(fields_);
}

std::optional<std::string> ExpectedFrame::faultOf(sim::Simulation& simulation, Bounds bounds,
                                                  std::string_view whose) const {
  if (auto fault = meter_.totals(simulation.world()).fault) return fault;
  const double error = meter_.fieldError(simulation.world(), fields_.velocity, fields_.scalars);
  if (!(error <= bounds.fieldError))
    return fmt::format("its fields differ from {} by {:.2g}", whose, error);
  const double agreement = psnr(simulation.picture(), picture_);
  if (agreement < bounds.leastPsnr)
    return fmt::format("its frame has a PSNR of {:.0f} dB against {}", agreement, whose);
  return std::nullopt;
}

}  // namespace pyro::bench

#include "explosion/cases/expected_frame.hpp"

#include <fmt/core.h>

namespace pyro::explosion {

ExpectedFrame::ExpectedFrame(Simulation& simulation, gpu::Placement placement)
    : arena_(simulation.world().launch.device(), placement),
      fields_(arena_, simulation.world().setup),
      meter_(arena_, simulation.world().setup.grid),
      picture_(simulation.picture()) {
  fields_.save(simulation.world());
}

std::optional<std::string> ExpectedFrame::faultOf(Simulation& simulation, Bounds bounds,
                                                  std::string_view whose) const {
  if (auto fault = meter_.totals(simulation.world()).fault) return fault;
  const double error = meter_.fieldError(simulation.world(), fields_);
  if (!(error <= bounds.fieldError))
    return fmt::format("its fields differ from {} by {:.2g}", whose, error);
  const double agreement = psnr(simulation.picture(), picture_);
  if (agreement < bounds.leastPsnr)
    return fmt::format("its frame has a PSNR of {:.0f} dB against {}", agreement, whose);
  return std::nullopt;
}

}  // namespace pyro::explosion

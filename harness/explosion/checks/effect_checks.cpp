// What a user's effect brings: other shapes, paths, weather, the ground and the filmic picture.

#include <fmt/core.h>

#include <set>

#include "explosion/checks/checks.hpp"
#include "explosion/checks/seeded.hpp"

namespace pyro::explosion {

std::vector<Check> effectChecks() {
  std::vector<Check> checks;
  const auto add = [&](const char* name, Settings settings, const std::set<std::string>& passes) {
    settings.solver = Solver::rbgs;
    settings.sweeps = 2;
    settings.sparseThreshold = faintThreshold;
    Setup setup = withWeather(withRareShapes(seededSetup(settings, tellingWalls[0], true)));
    setup.render.toneMap = ToneMap::filmic;
    setup.render.ground = true;
    for (Check& check : checksOfFrame(
             fmt::format("passes/{}/effect-{}", nameOf(settings.precision), name), setup)) {
      if (passes.contains(check.name)) checks.push_back(std::move(check));
    }
  };
  add("split", {},
      {"move_obstacles", "emit", "react", "buoyancy", "fill_solids", "shadow_march", "gather_glow",
       "raymarch", "pixels"});
  add("sparse",
      {.precision = Precision::fp16,
       .shadow = Shadow::half,
       .fusion = Fusion::fused,
       .velocityGrid = VelocityGrid::half,
       .storage = Sparsity::sparse,
       .velocityLayout = VelocityLayout::staggered},
      {"choose_blocks", "advance_scalars", "advance_faces", "gather_glow"});
  return checks;
}

}  // namespace pyro::explosion

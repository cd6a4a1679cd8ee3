// What a user's effect brings: other shapes, paths, weather, the ground and the filmic picture.

#include <fmt/core.h>

#include <set>

#include "explosion/checks/checks.hpp"
#include "explosion/checks/seeded.hpp"

namespace pyro::explosion {
namespace {

Setup effectSetup(Settings settings) {
  settings.solver = Solver::rbgs;
  settings.sweeps = 2;
  settings.sparseThreshold = faintThreshold;
  Setup setup = withWeather(withRareShapes(seededSetup(settings, tellingWalls[0], true)));
  setup.render.toneMap = ToneMap::filmic;
  setup.render.ground = true;
  return setup;
}

}  // namespace

std::vector<Check> effectChecks() {
  std::vector<Check> checks;
  const auto add = [&](const char* name, const Setup& setup, const std::set<std::string>& passes) {
    for (Check& check : checksOfFrame(
             fmt::format("passes/{}/effect-{}", nameOf(setup.settings.precision), name), setup)) {
      if (passes.contains(check.name)) checks.push_back(std::move(check));
    }
  };
  add("split", effectSetup({}),
      {"move_obstacles", "emit", "react", "buoyancy", "fill_solids", "shadow_march", "gather_glow",
       "raymarch", "pixels"});
  add("sparse",
      effectSetup({.precision = Precision::fp16,
                   .shadow = Shadow::half,
                   .fusion = Fusion::fused,
                   .velocityGrid = VelocityGrid::half,
                   .storage = Sparsity::sparse,
                   .velocityLayout = VelocityLayout::staggered}),
      {"choose_blocks", "advance_scalars", "advance_faces", "gather_glow"});

  // In a low box of thin smoke, every height lights the ground about as much as any other.
  Setup thin = effectSetup({});
  thin.grid.y = 4;
  thin.render.absorption = thin.render.scattering = 0.02;
  add("thin", thin, {"gather_glow"});

  // With only the sky behind it, a pixel's bound is below the dither.
  Setup againstSky = seededSetup({}, tellingWalls[0], false);
  againstSky.render.toneMap = ToneMap::filmic;
  add("sky", againstSky, {"pixels"});
  return checks;
}

}  // namespace pyro::explosion

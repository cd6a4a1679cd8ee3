#pragma once

#include <glm/vec2.hpp>
#include "explosion/scene/scene.hpp"
#include "explosion/scene/settings.hpp"

namespace pyro::explosion {

// All that decides what one simulation computes.
struct Setup {
  Grid grid{0};
  Scene scene{};
  RenderSettings render{};
  Settings settings{};
  glm::ivec2 frameSize{960, 540};
};

}  // namespace pyro::explosion

#pragma once

#include <glm/vec2.hpp>
#include "explosion/scene/scene.hpp"
#include "explosion/scene/settings.hpp"

namespace pyro::explosion {

// A pass that a scenario declares. It has `replaces` or `after`.
struct OwnPass {
  std::string name;
  std::string source;
  std::optional<std::string> entry{};
  std::vector<std::string> reads{};
  std::vector<std::string> writes{};
  std::vector<std::string> replaces{};
  std::optional<std::string> after{};
};

// All that decides what one simulation computes.
struct Setup {
  Grid grid{0};
  Scene scene{};
  RenderSettings render{};
  Settings settings{};
  glm::ivec2 frameSize{960, 540};
  std::vector<OwnPass> passes{};  // all that are declared; the settings say which run
};

}  // namespace pyro::explosion

#pragma once

#include <glm/vec2.hpp>
#include "base/files.hpp"
#include "explosion/scene/level_shape.hpp"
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
  std::optional<bool> robust{};
};

// All that decides what one simulation computes.
struct Setup {
  Grid grid{0};
  Scene scene{};
  RenderSettings render{};
  Settings settings{};
  glm::ivec2 frameSize{960, 540};
  std::vector<OwnPass> passes{};  // all that are declared; the settings say which run
  Path folder{};                  // that the scene's files are relative to

  // The seeded checks turn this off, to have a wall that cuts through coarse cells.
  bool thickensThinObstacles = true;

  // Each is rounded up. The velocity's last cells then reach past the box, where the shadow's
  // cells are a little smaller instead.
  Grid velocityGrid() const { return (grid + settings.gridRatio() - 1) / settings.gridRatio(); }
  Grid shadowGrid() const { return ((grid - 1) >> static_cast<int>(settings.shadow)) + 1; }

  LevelShape levelShape() const { return LevelShape(velocityGrid()); }

  Setup with(const Settings& other) const {
    Setup changed = *this;
    changed.settings = other;
    return changed;
  }

  // With the dt of one of the substeps.
  Setup ofSubstep() const {
    Setup shorter = *this;
    shorter.scene.dt /= settings.substeps;
    return shorter;
  }

  // As the velocity and the pressure see it: on their grid, in the box that this covers.
  Setup ofVelocity() const {
    Setup coarse = *this;
    coarse.settings.useLayoutOf({});
    if (settings.gridRatio() == 1) return coarse;
    coarse.grid = velocityGrid();
    coarse.scene.width = scene.cellSize(grid) * settings.gridRatio() * coarse.grid.x;
    return coarse;
  }
};

}  // namespace pyro::explosion

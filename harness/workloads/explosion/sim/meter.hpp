#pragma once

// Measurements of a state. They wait for the device, so none belongs in a timed region.

#include "explosion/sim/snapshot.hpp"
namespace pyro::explosion {

struct FieldTotals {
  double soot = 0;  // integrals over the volume in cubic metres
  double heat = 0;
  double kineticEnergy = 0;  // at unit density
  double peakSpeed = 0;
  double cloudHeight = 0;
  // What is wrong if a value is NaN, infinite or saturated.
  std::optional<std::string> fault{};
};

// Changes each value of an FP32 field at random, by up to `amplitude` times itself.
void disturbField(const Launcher& launch, const frame::Image& field, double amplitude, int seed);

// Fills each channel of a field with a wave of its own, about 12 cells long. `shift` moves the
// waves by that share of their length.
kernels::WaveParams wavesOf(glm::vec4 means, glm::vec4 amplitudes, float shift);
void fillWaves(const Launcher& launch, const frame::Image& field, glm::vec4 means,
               glm::vec4 amplitudes, float shift);

class Meter {
 public:
  Meter(gpu::Arena& arena, Grid grid) : reduction_(arena, grid) {}

  FieldTotals totals(const World& world) const;

  // The soot and the heat that the step is about to carry out of the blocks; see beforeAdvection.
  FieldTotals dropped(const World& world) const;

  // The largest relative L2 error of the velocity and the four scalars.
  double fieldError(const World& world, const Snapshot& expected) const;

  // For each channel of a field, its mean difference in the tile of cells where that is largest.
  // The snapshot is stored as the world is.
  glm::dvec4 worstTile(const World& world, const Snapshot& expected, std::string_view field) const;

  // The relative L2 error of the gradient of `pressure`.
  double projectionError(const World& world, const frame::Image& pressure,
                         const frame::Image& converged) const;

 private:
  Reduction reduction_;
};

}  // namespace pyro::explosion

#pragma once

#include "explosion/pressure/array.hpp"
#include "explosion/scene/scene.hpp"

namespace pyro::explosion {

// What must be known of the solids before there are any.
struct SolidsPlan {
  bool present = false;
  bool move = false;
  int runsInARow = 1;  // the most stretches of fluid that they leave along x

  static SolidsPlan of(const Scene& scene);
  static SolidsPlan of(const Mask& solid);
};

// The regions of fluid that touch no open face. In each, the pressure equation has a solution only
// if the right-hand side sums to zero. They are found on the device; see kernels/lib/runs.glsl.
class SealedRegions {
 public:
  SealedRegions(gpu::Arena& arena, Grid grid, Walls walls, const SolidsPlan& solids);

  // After the solids have changed.
  void find(const Launcher& launch, const frame::Buffer& solidWords) const;
  // Reads back how much is sealed, so that removeMeans() can do nothing where nothing ever is.
  // Waits for the device.
  void survey(gpu::Stream& stream);

  void removeMeans(const Launcher& launch, const Array& values) const;
  // The same in FP64, for values on the host. Waits for the device.
  void removeMeans(gpu::Stream& stream, Volume<double>& values) const;

 private:
  int rows() const { return params_.size.y * params_.size.z; }
  size_t places() const { return cellCount({params_.runsInARow, params_.size.y, params_.size.z}); }
  // All the places, or none if nothing is sealed.
  std::vector<kernels::FluidRun> downloadRuns(gpu::Stream& stream) const;

  kernels::RegionParams params_;
  bool solidsMove_;
  frame::Buffer runs_;
  frame::Buffer regions_;
  uint64_t sealedCells_ = 0;  // at the last survey
};

}  // namespace pyro::explosion

#pragma once

#include "sim/pressure/array.hpp"
#include "sim/pressure/regions.hpp"

namespace pyro::sim {

// Where the fluid is: the grid and its coarser levels, the walls, and the solids on every level.
class Domain {
 public:
  // The coarse levels depend on the solver; see kernels/pressure/coarsen_faces.comp.
  Domain(gpu::Arena& arena, Grid grid, Walls walls, bool solids, Solver solver);

  const std::vector<shader::Level>& levels() const { return levels_; }
  Grid grid() const { return levels_.front().size; }
  Walls walls() const { return {levels_.front().walls}; }
  bool hasSolids() const { return solids_; }
  const gpu::Buffer& faces() const { return faces_; }
  // For a kernel to fill, in the layout of SolidBits, before updateFaces().
  const gpu::Buffer& solidWords() const { return solidWords_; }

  void updateFaces(const Launcher& launch) const;
  // These two wait for the device.
  void setSolids(const Launcher& launch, const SolidBits& solids) const;
  SolidBits solids(gpu::Stream& stream) const;

 private:
  std::vector<shader::Level> levels_;
  bool solids_;
  bool withStrays_;
  gpu::Buffer solidWords_;
  gpu::Buffer faces_;
  gpu::Buffer strays_;  // scratch
};

// Keeps the right-hand side solvable in the sealed regions of a scene.
class MeanRemover {
 public:
  // Each obstacle is convex, so it splits a row of cells once at most.
  MeanRemover(gpu::Arena& arena, const Domain& domain, size_t obstacles);

  // After the solids have changed. The search runs on the host.
  void findRegions(gpu::Stream& stream);
  void apply(const Launcher& launch, const Array& rhs) const;

 private:
  const Domain& domain_;
  gpu::Buffer runs_;
  gpu::Buffer firstRuns_;
  gpu::Buffer means_;
  int runCount_ = 0;
  int regionCount_ = 0;
  uint64_t sealedCells_ = 0;
};

}  // namespace pyro::sim

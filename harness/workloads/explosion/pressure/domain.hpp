#pragma once

#include "explosion/pressure/regions.hpp"
#include "explosion/pressure/solid_bits.hpp"

namespace pyro::explosion {

// Where the fluid is: the grid and its coarser levels, the walls, the solids on every level, and
// the regions that they seal.
class Domain {
 public:
  // The coarse levels depend on the solver; see kernels/pressure/coarsen_faces.comp.
  Domain(gpu::Arena& arena, Grid grid, Walls walls, const SolidsPlan& solids, Solver solver);

  const std::vector<kernels::Level>& levels() const { return levels_; }
  Grid grid() const { return levels_.front().size; }
  Walls walls() const { return {levels_.front().walls}; }
  bool hasSolids() const { return solids_; }
  const frame::Buffer& faces() const { return faces_; }
  const SealedRegions& regions() const { return regions_; }
  // For a kernel to fill, in the layout of SolidBits.
  const frame::Buffer& solidWords() const { return solidWords_; }

  // Derives the faces and the regions from the solid words.
  void update(const Launcher& launch) const;
  // The rest wait for the device. A domain is ready after initialize(), which is the first update,
  // or after setSolids().
  void initialize(const Launcher& launch);
  void setSolids(const Launcher& launch, const SolidBits& solids);
  SolidBits solids(gpu::Stream& stream) const;

 private:
  void updateFaces(const Launcher& launch) const;

  std::vector<kernels::Level> levels_;
  bool solids_;
  bool withStrays_;
  frame::Buffer solidWords_;
  frame::Buffer faces_;
  frame::Buffer strays_;  // scratch
  SealedRegions regions_;
};

}  // namespace pyro::explosion

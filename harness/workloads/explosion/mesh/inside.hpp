#pragma once

#include "base/grid.hpp"
#include "explosion/mesh/mesh_file.hpp"

namespace pyro::explosion {

// Where a surface crosses the lines of a lattice whose points lie at whole numbers.
class Crossings {
 public:
  Crossings(const std::vector<Triangle>& triangles, Grid size);

  // The points that the surface encloses, or from which most of six rays cross it an odd number of
  // times. The first holds for parts that overlap, the second in spite of holes, and neither looks
  // at which way a face is turned.
  Mask inside() const;

  // Of the crossings, the share that lies in a piece which no point is inside of, among the points
  // `stride` apart. Grazing rays make a few in any mesh.
  double thinShare(const Volume<float>& distances, int stride) const;

 private:
  void add(const Triangle& triangle, int axis);
  Mask reachedFromOutside() const;

  // Between each point and the next along each axis.
  Volume<std::array<uint8_t, 3>> counts_;
};

}  // namespace pyro::explosion

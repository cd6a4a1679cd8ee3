#pragma once

#include "base/grid.hpp"
#include "explosion/mesh/box.hpp"
#include "explosion/mesh/mesh_file.hpp"

namespace pyro::explosion {

// The distance to a surface in metres, negative inside, at the points of a lattice.
struct DistanceField {
  Vec3 origin{0};  // the first point
  double spacing = 1;
  Volume<float> distances;
  // Of the surface, the share that lies in parts which fall between two cells.
  double thinShare = 0;
  int piecesInARow = 0;  // the most stretches of the inside along x

  Box box() const { return {origin, origin + spacing * Vec3(distances.grid - 1)}; }
  // Trilinear. Outside the box it is no more than the true distance.
  double at(Vec3 point) const;
};

// The lattice takes in the centres of cells of this size, one of which lies at `aCentre`, unless
// the mesh is so large that it must leave some out. A cell is then solid just if its centre is
// inside.
DistanceField distanceFieldOf(const std::vector<Triangle>& triangles, double thicken,
                              double cellSize, Vec3 aCentre);

}  // namespace pyro::explosion

#pragma once

#include <span>

#include "explosion/mesh/mesh_file.hpp"

namespace pyro::explosion {

// The polygon may be concave, and need not be quite flat. One with under three corners adds
// nothing.
void addTrianglesOfPolygon(std::span<const glm::dvec3> corners, std::vector<Triangle>& triangles);

}  // namespace pyro::explosion

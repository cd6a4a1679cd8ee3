#pragma once

#include "explosion/mesh/mesh_file.hpp"

namespace pyro::explosion {

// The faces of a Wavefront OBJ file, cut into triangles. Errors name `source`.
std::vector<Triangle> trianglesOfObj(std::string_view bytes, const std::string& source);

}  // namespace pyro::explosion

#pragma once

#include "explosion/mesh/mesh_file.hpp"

namespace pyro::explosion {

// The default scene of a .gltf or .glb file, at rest. It stops soon after maxTriangles.
MeshFile readGltf(const Path& path);

}  // namespace pyro::explosion

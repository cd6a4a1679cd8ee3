#pragma once

#include <glm/vec3.hpp>

#include <array>

#include "base/files.hpp"

namespace pyro::explosion {

using Triangle = std::array<glm::dvec3, 3>;

inline constexpr size_t maxMeshBytes = size_t{256} << 20U;
inline constexpr size_t maxTriangles = 2'000'000;

struct MeshFile {
  std::vector<Triangle> triangles;  // at least one
  std::vector<Path> files;          // that they were read from
};

// From OBJ or glTF, by the file's extension. Errors name the file.
MeshFile readMesh(const Path& path);

// The edges that belong to one triangle alone.
size_t countOpenEdges(const std::vector<Triangle>& triangles);

}  // namespace pyro::explosion

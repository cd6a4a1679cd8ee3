#include "explosion/mesh/mesh_file.hpp"

#include <algorithm>
#include <cmath>

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "explosion/mesh/gltf.hpp"
#include "explosion/mesh/obj.hpp"

namespace pyro::explosion {
namespace {

MeshFile readByExtension(const Path& path) {
  for (const EmbeddedFile& own : embeddedMeshes()) {
    if (own.name == path.filename()) return {trianglesOfObj(own.bytes, path.string()), {}};
  }
  const std::string extension = lowercase(path.extension().string());
  if (extension == ".gltf" || extension == ".glb") return readGltf(path);
  if (extension != ".obj")
    throw InputError("{}: a mesh must be an .obj, .gltf or .glb file", path.string());
  return {trianglesOfObj(readFile(path, maxMeshBytes), path.string()), {path}};
}

}  // namespace

MeshFile readMesh(const Path& path) {
  MeshFile mesh = readByExtension(path);
  if (mesh.triangles.empty())
    throw InputError("{}: it has no faces; is it cut off?", path.string());
  if (mesh.triangles.size() > maxTriangles)
    throw InputError("{}: it has over {} triangles, which is the limit", path.string(),
                     maxTriangles);
  for (const Triangle& triangle : mesh.triangles) {
    for (const glm::dvec3& corner : triangle) {
      if (!std::isfinite(corner.x + corner.y + corner.z))
        throw InputError("{}: a vertex is NaN or infinite", path.string());
    }
  }
  return mesh;
}

size_t countOpenEdges(const std::vector<Triangle>& triangles) {
  // By position, because files repeat a vertex wherever its normal or its texture changes.
  const auto hashOfCorner = [](const glm::dvec3& corner) {
    const glm::dvec3 withoutSignedZeros = corner + 0.0;
    return hashOf({reinterpret_cast<const char*>(&withoutSignedZeros), sizeof(corner)});
  };
  std::vector<std::pair<uint64_t, uint64_t>> edges;
  for (const Triangle& triangle : triangles) {
    for (size_t i = 0; i < 3; ++i) {
      const uint64_t first = hashOfCorner(triangle[i]);
      const uint64_t second = hashOfCorner(triangle[(i + 1) % 3]);
      if (first != second) edges.emplace_back(std::min(first, second), std::max(first, second));
    }
  }
  std::ranges::sort(edges);
  size_t open = 0;
  for (size_t i = 0; i < edges.size(); ++i)
    open +=
        (i == 0 || edges[i] != edges[i - 1]) && (i + 1 == edges.size() || edges[i] != edges[i + 1]);
  return open;
}

}  // namespace pyro::explosion

// The meshes of a scene, read and turned into distance fields once in a process.
#pragma once

#include <glm/vec4.hpp>

#include "explosion/mesh/distance_field.hpp"
#include "explosion/scene/setup.hpp"

namespace pyro::explosion {

const MeshFile& meshAt(const Path& path);

// With the field of each mesh, made for its grid. Errors name the file.
Setup withMeshes(Setup setup);

// Whether next to all of a loaded mesh slips between the centres of the cells.
bool isSheet(const Shape& mesh);

// The scene as it is simulated. Its meshes are loaded, and each obstacle that is a thin plate or a
// sheet is one cell of the velocity thick, so that it stops the flow.
Setup asSimulated(Setup setup);

// The fields of a scene's meshes, one behind the other along z, as kernels/lib/shapes.glsl reads
// them.
struct MeshAtlas {
  explicit MeshAtlas(const Scene& scene);

  // Its number among the scene's, and its size and first plane.
  int indexOf(const Shape& mesh) const;
  glm::ivec4 placeOf(size_t index) const;
  Volume<float> distances() const;

  std::vector<std::shared_ptr<const DistanceField>> fields;
  Grid size{1, 1, 0};
};

}  // namespace pyro::explosion

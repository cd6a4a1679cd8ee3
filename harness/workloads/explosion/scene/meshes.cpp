#include "explosion/scene/meshes.hpp"

#include <fmt/core.h>
#include <glm/gtc/quaternion.hpp>

#include <algorithm>
#include <map>

#include "base/error.hpp"

namespace pyro::explosion {
namespace {

std::shared_ptr<const DistanceField> fieldOf(const Shape& mesh, const Path& path, double cellSize) {
  // In the mesh's own space, with the nudge of Scene::obstacleAt().
  const Vec3 aCentre = glm::mod(Vec3(0.501 * cellSize) - mesh.anchorAt(0), cellSize);
  const std::string key = fmt::format("{} {} {} {} {} {} {} {} {} {}", path.string(), mesh.scale,
                                      mesh.rotation.x, mesh.rotation.y, mesh.rotation.z,
                                      mesh.thicken, cellSize, aCentre.x, aCentre.y, aCentre.z);
  static std::map<std::string, std::shared_ptr<const DistanceField>> known;
  if (const auto found = known.find(key); found != known.end()) return found->second;
  // A scenario may sweep over many grids or scales.
  if (known.size() >= 4 * maxMeshes) known.clear();

  std::vector<Triangle> triangles = meshAt(path).triangles;
  const glm::dquat turn(glm::radians(mesh.rotation));
  for (Triangle& triangle : triangles) {
    for (Vec3& corner : triangle) {
      corner = turn * (mesh.scale * corner);
      if (glm::length(corner) > 1e6)
        throw InputError("{}: at the scale {} it reaches over 1,000 km from its origin",
                         path.string(), mesh.scale);
    }
  }
  return known[key] = std::make_shared<DistanceField>(
             distanceFieldOf(triangles, mesh.thicken, cellSize, aCentre));
}

}  // namespace

const MeshFile& meshAt(const Path& path) {
  static std::map<Path, MeshFile> known;
  const auto found = known.find(path);
  return found != known.end() ? found->second : known.emplace(path, readMesh(path)).first->second;
}

Setup withMeshes(Setup setup) {
  const auto load = [&](Shape& shape) {
    if (!shape.file.empty())
      shape.field = fieldOf(shape, setup.folder / shape.file, setup.scene.cellSize(setup.grid));
  };
  for (Emitter& emitter : setup.scene.emitters) load(emitter.shape);
  std::ranges::for_each(setup.scene.obstacles, load);
  return setup;
}

bool isSheet(const Shape& mesh) {
  return mesh.field && mesh.field->thinShare >= 0.9;
}

Setup asSimulated(Setup setup) {
  if (!setup.thickensThinObstacles || setup.scene.obstacles.empty()) return withMeshes(setup);
  const Setup flow = withMeshes(setup.ofVelocity());
  const double cellSize = flow.scene.cellSize(flow.grid);
  for (size_t i = 0; i < setup.scene.obstacles.size(); ++i) {
    Obstacle& obstacle = setup.scene.obstacles[i];
    if (obstacle.isPlateThinnerThan(cellSize)) obstacle.size = glm::max(obstacle.size, cellSize);
    if (isSheet(flow.scene.obstacles[i])) obstacle.thicken = cellSize / 2;
  }
  return withMeshes(setup);
}

MeshAtlas::MeshAtlas(const Scene& scene) {
  for (const Shape* shape : scene.shapes()) {
    if (!shape->field || std::ranges::count(fields, shape->field) > 0) continue;
    fields.push_back(shape->field);
    const Grid own = shape->field->distances.grid;
    size = {std::max(size.x, own.x), std::max(size.y, own.y), size.z + own.z};
  }
  size.z = std::max(size.z, 1);
}

int MeshAtlas::indexOf(const Shape& mesh) const {
  return static_cast<int>(std::ranges::find(fields, mesh.field) - fields.begin());
}

glm::ivec4 MeshAtlas::placeOf(size_t index) const {
  int firstPlane = 0;
  for (size_t i = 0; i < index; ++i) firstPlane += fields[i]->distances.grid.z;
  return {fields[index]->distances.grid, firstPlane};
}

Volume<float> MeshAtlas::distances() const {
  Volume<float> all(size);
  for (size_t i = 0; i < fields.size(); ++i) {
    const Volume<float>& own = fields[i]->distances;
    const Cell first(0, 0, placeOf(i).w);
    forEachCell(own.grid, [&](Cell point) { all[first + point] = own[point]; });
  }
  return all;
}

}  // namespace pyro::explosion

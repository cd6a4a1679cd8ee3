#include "explosion/mesh/gltf.hpp"

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>

#include <algorithm>
#include <numeric>

#include "explosion/mesh/gltf_file.hpp"

namespace pyro::explosion {
namespace {

glm::dmat4 transformOf(const tinygltf::Node& node) {
  if (node.matrix.size() == 16) return glm::make_mat4(node.matrix.data());
  glm::dmat4 matrix(1);
  if (node.translation.size() == 3)
    matrix = glm::translate(matrix, glm::make_vec3(node.translation.data()));
  if (const std::vector<double>& turn = node.rotation; turn.size() == 4)
    matrix *= glm::mat4_cast(glm::dquat(turn[3], turn[0], turn[1], turn[2]));
  return node.scale.size() == 3 ? glm::scale(matrix, glm::make_vec3(node.scale.data())) : matrix;
}

// Collects the triangles of the default scene, as it stands without animation.
class GltfReader {
 public:
  explicit GltfReader(const Path& path) : file_(path), model_(file_.model()) { placeNodes(); }

  MeshFile read() && {
    if (model_.scenes.empty()) {
      for (const tinygltf::Mesh& mesh : model_.meshes) addMesh(mesh, {}, glm::dmat4(1));
    } else {
      forEachNodeUnder(file_.entry(model_.scenes, std::max(model_.defaultScene, 0)).nodes,
                       [&](int index, const tinygltf::Node& node) {
                         if (node.mesh < 0) return;
                         addMesh(file_.entry(model_.meshes, node.mesh), node,
                                 file_.entry(placements_, index));
                       });
    }
    return {std::move(triangles_), file_.files()};
  }

 private:
  // A node comes before its children.
  template <class Visit>
  void forEachNodeUnder(std::vector<int> waiting, const Visit& visit) const {
    std::ranges::reverse(waiting);
    for (size_t visited = 0; !waiting.empty(); ++visited) {
      const int index = waiting.back();
      const tinygltf::Node& node = file_.entry(model_.nodes, index);
      if (visited == model_.nodes.size()) file_.refuseAsDamaged("its nodes form no tree");
      waiting.pop_back();
      waiting.insert(waiting.end(), node.children.begin(), node.children.end());
      visit(index, node);
    }
  }

  // This covers all nodes, because a joint need not be part of the scene.
  void placeNodes() {
    std::vector<bool> isChild(model_.nodes.size());
    for (const tinygltf::Node& node : model_.nodes) {
      placements_.push_back(transformOf(node));
      for (const int child : node.children) {
        file_.entry(model_.nodes, child);
        isChild[static_cast<size_t>(child)] = true;
      }
    }
    std::vector<int> roots;
    for (size_t i = 0; i < isChild.size(); ++i) {
      if (!isChild[i]) roots.push_back(static_cast<int>(i));
    }
    forEachNodeUnder(roots, [&](int index, const tinygltf::Node& node) {
      for (const int child : node.children) {
        glm::dmat4& placement = placements_[static_cast<size_t>(child)];
        placement = file_.entry(placements_, index) * placement;
      }
    });
  }

  // The numbers of an attribute, which must have an element for each vertex.
  std::vector<double> attribute(int accessor, int components, size_t vertices) const {
    std::vector<double> numbers = file_.numbersOf(accessor, components);
    if (numbers.size() != vertices * static_cast<size_t>(components))
      file_.refuseAsDamaged("the attributes of a mesh differ in their counts");
    return numbers;
  }

  std::vector<glm::dvec4> morphedPoints(const tinygltf::Primitive& part,
                                        const std::vector<double>& weights) const {
    std::vector<double> numbers = file_.numbersOf(part.attributes.at("POSITION"), 3);
    std::vector<glm::dvec4> points(numbers.size() / 3);
    for (size_t target = 0; target < std::min(weights.size(), part.targets.size()); ++target) {
      if (weights[target] == 0 || !part.targets[target].contains("POSITION")) continue;
      const auto shifts = attribute(part.targets[target].at("POSITION"), 3, points.size());
      for (size_t i = 0; i < numbers.size(); ++i) numbers[i] += weights[target] * shifts[i];
    }
    for (size_t i = 0; i < points.size(); ++i) points[i] = {glm::make_vec3(&numbers[3 * i]), 1};
    return points;
  }

  // For each joint, from the mesh as it was bound to where the joint now holds it.
  std::vector<glm::dmat4> jointMatrices(const tinygltf::Skin& skin) const {
    std::vector<glm::dmat4> matrices;
    matrices.reserve(skin.joints.size());
    for (const int joint : skin.joints) matrices.push_back(file_.entry(placements_, joint));
    if (skin.inverseBindMatrices < 0) return matrices;
    const std::vector<double> inverses = file_.numbersOf(skin.inverseBindMatrices, 16);
    if (inverses.size() < 16 * matrices.size())
      file_.refuseAsDamaged("a skin has fewer inverse bind matrices than joints");
    for (size_t i = 0; i < matrices.size(); ++i) matrices[i] *= glm::make_mat4(&inverses[16 * i]);
    return matrices;
  }

  // A skinned vertex is placed by its joints, and not by its node. The sum of its weights ends up
  // in w, which is 0 for a vertex that has no joint.
  std::vector<glm::dvec4> skinned(const std::vector<glm::dvec4>& points,
                                  const tinygltf::Primitive& part, int skin) const {
    std::vector<glm::dvec4> sums(points.size(), glm::dvec4(0));
    if (skin < 0) return sums;
    const std::vector<glm::dmat4> matrices = jointMatrices(file_.entry(model_.skins, skin));
    for (int set = 0;; ++set) {
      const auto joints = part.attributes.find(fmt::format("JOINTS_{}", set));
      const auto weights = part.attributes.find(fmt::format("WEIGHTS_{}", set));
      if (joints == part.attributes.end() || weights == part.attributes.end()) return sums;
      const std::vector<double> joint = attribute(joints->second, 4, points.size());
      const std::vector<double> weight = attribute(weights->second, 4, points.size());
      for (size_t i = 0; i < weight.size(); ++i) {
        if (weight[i] == 0) continue;
        sums[i / 4] += weight[i] * (file_.entry(matrices, std::llround(joint[i])) * points[i / 4]);
      }
    }
  }

  void addMesh(const tinygltf::Mesh& mesh, const tinygltf::Node& node,
               const glm::dmat4& placement) {
    for (const tinygltf::Primitive& part : mesh.primitives) {
      if (part.mode < TINYGLTF_MODE_TRIANGLES || !part.attributes.contains("POSITION") ||
          triangles_.size() > maxTriangles)
        continue;
      const auto unplaced = morphedPoints(part, node.weights.empty() ? mesh.weights : node.weights);
      std::vector<glm::dvec4> points = skinned(unplaced, part, node.skin);
      for (size_t i = 0; i < points.size(); ++i)
        points[i] = points[i].w == 0 ? placement * unplaced[i] : points[i] / points[i].w;
      addTriangles(part, points);
    }
  }

  void addTriangles(const tinygltf::Primitive& part, const std::vector<glm::dvec4>& points) {
    std::vector<double> indices(points.size());
    std::iota(indices.begin(), indices.end(), 0);
    if (part.indices >= 0) indices = file_.numbersOf(part.indices, 1);
    const auto corner = [&](size_t i) {
      return glm::dvec3(file_.entry(points, std::llround(indices[i])));
    };
    for (size_t i = 2; i < indices.size() && triangles_.size() <= maxTriangles;
         i += part.mode == TINYGLTF_MODE_TRIANGLES ? 3 : 1)
      triangles_.push_back(
          {corner(part.mode == TINYGLTF_MODE_TRIANGLE_FAN ? 0 : i - 2), corner(i - 1), corner(i)});
  }

  GltfFile file_;
  const tinygltf::Model& model_;
  std::vector<glm::dmat4> placements_;  // of each node, in the scene
  std::vector<Triangle> triangles_;
};

}  // namespace

MeshFile readGltf(const Path& path) {
  return GltfReader(path).read();
}

}  // namespace pyro::explosion

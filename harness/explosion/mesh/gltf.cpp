#include "explosion/mesh/gltf.hpp"

#include <tiny_gltf.h>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>

#include <cstring>
#include <numeric>

#include "base/error.hpp"
#include "base/filter.hpp"
#include "base/text.hpp"

namespace pyro::explosion {
namespace {

// Notes the files that the library reads, and keeps it from reading the textures.
tinygltf::FsCallbacks accessFor(MeshFile& mesh) {
  return {
      [](const std::string& path, void*) {
        static const Filter isTexture = wholeMatch(R"(.*\.(png|jpe?g|webp|ktx2?|dds|bmp))");
        return !isTexture(lowercase(path)) && pathExists(path);
      },
      [](const std::string& path, void*) { return path; },
      [](std::vector<unsigned char>* bytes, std::string*, const std::string& path, void* owner) {
        const std::string contents = readFile(path, maxMeshBytes);
        bytes->assign(contents.begin(), contents.end());
        static_cast<MeshFile*>(owner)->files.emplace_back(path);
        return true;
      },
      nullptr, &mesh};
}

glm::dmat4 transformOf(const tinygltf::Node& node) {
  if (node.matrix.size() == 16) return glm::make_mat4(node.matrix.data());
  glm::dmat4 matrix(1);
  if (node.translation.size() == 3)
    matrix = glm::translate(matrix, glm::make_vec3(node.translation.data()));
  if (const std::vector<double>& turn = node.rotation; turn.size() == 4)
    matrix *= glm::mat4_cast(glm::dquat(turn[3], turn[0], turn[1], turn[2]));
  return node.scale.size() == 3 ? glm::scale(matrix, glm::make_vec3(node.scale.data())) : matrix;
}

// The library checks no index and no range.
class GltfReader {
 public:
  explicit GltfReader(const Path& path) : source_(path.string()), mesh_{{}, {path}} {
    tinygltf::TinyGLTF loader;
    loader.SetFsCallbacks(accessFor(mesh_));
    loader.SetImageLoader([](auto...) { return true; }, nullptr);
    const std::string folder = path.parent_path().string();
    std::string bytes = readFile(path, maxMeshBytes);
    const bool isBinary = bytes.starts_with("glTF");
    if (!isBinary) bytes = editedText(bytes, source_);
    const auto size = static_cast<unsigned>(bytes.size());
    std::string error;
    std::string warning;
    if (!(isBinary
              ? loader.LoadBinaryFromMemory(&model_, &error, &warning,
                                            reinterpret_cast<const unsigned char*>(bytes.data()),
                                            size, folder)
              : loader.LoadASCIIFromString(&model_, &error, &warning, bytes.data(), size, folder)))
      throw InputError("{}: this glTF file is cut off or damaged: {}", source_,
                       replaceAll(std::string(trimmed(error)), "\n", "; "));
  }

  MeshFile read() && {
    for (const std::string& extension : model_.extensionsRequired) {
      if (extension.find("mesh") != std::string::npos)
        throw InputError("{}: it needs {}; export it without compression", source_, extension);
    }
    if (model_.scenes.empty()) {
      for (const tinygltf::Mesh& each : model_.meshes) add(each, glm::dmat4(1));
    } else {
      for (const int root : entry(model_.scenes, std::max(model_.defaultScene, 0)).nodes)
        visit(root, glm::dmat4(1));
    }
    return std::move(mesh_);
  }

 private:
  template <class T>
  const T& entry(const std::vector<T>& list, int index) const {
    if (index < 0 || index >= std::ssize(list))
      throw InputError("{}: this glTF file is damaged: it names an entry {} that it lacks", source_,
                       index);
    return list[static_cast<size_t>(index)];
  }

  // Each element's bytes, at the start of a T.
  template <class T>
  std::vector<T> elementsOf(const tinygltf::Accessor& accessor, size_t bytes) const {
    if (accessor.sparse.isSparse)
      throw InputError("{}: it has a sparse accessor; export it without those", source_);
    const tinygltf::BufferView& view = entry(model_.bufferViews, accessor.bufferView);
    const std::vector<unsigned char>& data = entry(model_.buffers, view.buffer).data;
    const size_t stride = std::max(view.byteStride, bytes);
    const size_t first = view.byteOffset + accessor.byteOffset;
    if (std::max({view.byteOffset, accessor.byteOffset, accessor.count, stride}) > data.size() ||
        first + accessor.count * stride + bytes > data.size() + stride)
      throw InputError("{}: this glTF file is cut off: an accessor reaches past its buffer",
                       source_);
    std::vector<T> elements(accessor.count, T(0));
    for (size_t i = 0; i < elements.size(); ++i)
      std::memcpy(&elements[i], &data[first + i * stride], bytes);
    return elements;
  }

  void visit(int root, const glm::dmat4& parent) {
    std::vector<std::pair<int, glm::dmat4>> waiting{{root, parent}};
    while (!waiting.empty()) {
      const tinygltf::Node& node = entry(model_.nodes, waiting.back().first);
      const glm::dmat4 matrix = waiting.back().second * transformOf(node);
      waiting.pop_back();
      if (++visited_ > model_.nodes.size())
        throw InputError("{}: this glTF file is damaged: its nodes form no tree", source_);
      // A skinned mesh is placed by its joints, and not by its node.
      if (node.mesh >= 0)
        add(entry(model_.meshes, node.mesh), node.skin < 0 ? matrix : glm::dmat4(1));
      for (const int child : node.children) waiting.emplace_back(child, matrix);
    }
  }

  void add(const tinygltf::Mesh& mesh, const glm::dmat4& matrix) {
    for (const tinygltf::Primitive& part : mesh.primitives) {
      if (part.mode >= TINYGLTF_MODE_TRIANGLES && part.attributes.contains("POSITION") &&
          mesh_.triangles.size() <= maxTriangles)
        add(part, matrix);
    }
  }

  void add(const tinygltf::Primitive& part, const glm::dmat4& matrix) {
    const tinygltf::Accessor& positions = entry(model_.accessors, part.attributes.at("POSITION"));
    if (positions.componentType != TINYGLTF_COMPONENT_TYPE_FLOAT ||
        positions.type != TINYGLTF_TYPE_VEC3)
      throw InputError("{}: its positions are not three floats each", source_);
    const auto points = elementsOf<glm::vec3>(positions, sizeof(glm::vec3));
    std::vector<int> indices(points.size());
    std::iota(indices.begin(), indices.end(), 0);
    if (part.indices >= 0) {
      const tinygltf::Accessor& listed = entry(model_.accessors, part.indices);
      const int bytes =
          tinygltf::GetComponentSizeInBytes(static_cast<uint32_t>(listed.componentType));
      indices = elementsOf<int>(listed, static_cast<size_t>(std::clamp(bytes, 1, 4)));
    }
    const auto corner = [&](size_t i) {
      return glm::dvec3(matrix * glm::dvec4(entry(points, indices[i]), 1));
    };
    for (size_t i = 2; i < indices.size() && mesh_.triangles.size() <= maxTriangles;
         i += part.mode == TINYGLTF_MODE_TRIANGLES ? 3 : 1)
      mesh_.triangles.push_back(
          {corner(part.mode == TINYGLTF_MODE_TRIANGLE_FAN ? 0 : i - 2), corner(i - 1), corner(i)});
  }

  std::string source_;
  MeshFile mesh_;
  tinygltf::Model model_;
  size_t visited_ = 0;
};

}  // namespace

MeshFile readGltf(const Path& path) {
  return GltfReader(path).read();
}

}  // namespace pyro::explosion

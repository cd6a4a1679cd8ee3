#include "explosion/mesh/gltf_file.hpp"

#include <algorithm>
#include <cstring>
#include <optional>

#include "base/filter.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "explosion/mesh/mesh_file.hpp"

namespace pyro::explosion {
namespace {

// Notes the files that the library reads, and keeps it from reading the textures.
tinygltf::FsCallbacks accessNotedIn(std::vector<Path>& files) {
  return {
      [](const std::string& path, void*) {
        static const Filter isTexture = wholeMatch(R"(.*\.(png|jpe?g|webp|ktx2?|dds|bmp))");
        return !isTexture(lowercase(path)) && pathExists(path);
      },
      [](const std::string& path, void*) { return path; },
      [](std::vector<unsigned char>* bytes, std::string*, const std::string& path, void* noted) {
        const std::string contents = readFile(path, maxMeshBytes);
        bytes->assign(contents.begin(), contents.end());
        static_cast<std::vector<Path>*>(noted)->emplace_back(path);
        return true;
      },
      nullptr, &files};
}

std::optional<NumberType> numberTypeOf(int componentType, bool normalized) {
  using enum NumberType;
  switch (componentType) {
    case TINYGLTF_COMPONENT_TYPE_BYTE:
      return normalized ? snorm8 : int8;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
      return normalized ? unorm8 : uint8;
    case TINYGLTF_COMPONENT_TYPE_SHORT:
      return normalized ? snorm16 : int16;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
      return normalized ? unorm16 : uint16;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
      return uint32;
    case TINYGLTF_COMPONENT_TYPE_FLOAT:
      return float32;
    default:
      return std::nullopt;
  }
}

}  // namespace

GltfFile::GltfFile(const Path& path) : source_(path.string()), files_{path} {
  tinygltf::TinyGLTF loader;
  loader.SetFsCallbacks(accessNotedIn(files_));
  loader.SetImageLoader([](auto...) { return true; }, nullptr);
  const std::string folder = path.parent_path().string();
  std::string bytes = readFile(path, maxMeshBytes);
  const bool isBinary = bytes.starts_with("glTF");
  if (!isBinary) bytes = editedText(bytes, source_);
  const auto size = static_cast<unsigned>(bytes.size());
  std::string error;
  std::string warning;
  const bool loaded =
      isBinary ? loader.LoadBinaryFromMemory(&model_, &error, &warning,
                                             reinterpret_cast<const unsigned char*>(bytes.data()),
                                             size, folder)
               : loader.LoadASCIIFromString(&model_, &error, &warning, bytes.data(), size, folder);
  // This comes first, because the library takes the accessors of a compressed mesh for damage.
  for (const std::string& extension : model_.extensionsRequired) {
    if (extension.ends_with("_compression"))
      throw InputError("{}: its meshes are compressed with {} ({}); export it without compression",
                       source_, extension.find("draco") != std::string::npos ? "Draco" : "meshopt",
                       extension);
  }
  if (!loaded)
    throw InputError("{}: this glTF file is cut off or damaged: {}", source_,
                     replaceAll(std::string(trimmed(error)), "\n", "; "));
}

void GltfFile::refuseAsDamaged(std::string_view cause) const {
  throw InputError("{}: this glTF file is damaged: {}", source_, cause);
}

std::vector<double> GltfFile::numbersIn(int viewIndex, size_t offset, size_t elements,
                                        size_t components, int componentType,
                                        bool normalized) const {
  const std::optional<NumberType> type = numberTypeOf(componentType, normalized);
  if (!type) refuseAsDamaged(fmt::format("{} is no componentType", componentType));
  const tinygltf::BufferView& view = entry(model_.bufferViews, viewIndex);
  const std::vector<unsigned char>& data = entry(model_.buffers, view.buffer).data;
  const size_t bytes = components * traitsOf(*type).bytes;
  const size_t stride = std::max(view.byteStride, bytes);
  const size_t first = view.byteOffset + offset;
  if (std::max({view.byteOffset, offset, elements, stride}) > data.size() ||
      first + elements * stride + bytes > data.size() + stride)
    throw InputError("{}: this glTF file is cut off: an accessor reaches past its buffer", source_);

  Numbers packed(*type, elements * components);
  for (size_t i = 0; i < elements; ++i)
    std::memcpy(&packed.bytes()[i * bytes], &data[first + i * stride], bytes);
  std::vector<double> numbers(packed.size());
  packed.read(0, numbers);
  return numbers;
}

std::vector<double> GltfFile::numbersOf(int accessorIndex, int components) const {
  const tinygltf::Accessor& accessor = entry(model_.accessors, accessorIndex);
  if (tinygltf::GetNumComponentsInType(static_cast<uint32_t>(accessor.type)) != components)
    refuseAsDamaged(
        fmt::format("accessor {} has no {} numbers an element", accessorIndex, components));
  if (accessor.count > 3 * maxTriangles)
    throw InputError("{}: it has over {} triangles, which is the limit", source_, maxTriangles);
  const auto width = static_cast<size_t>(components);
  // An accessor without a view is all zeros, but for the elements that a sparse one lists.
  std::vector<double> numbers =
      accessor.bufferView < 0 ? std::vector<double>(accessor.count * width)
                              : numbersIn(accessor.bufferView, accessor.byteOffset, accessor.count,
                                          width, accessor.componentType, accessor.normalized);
  const auto& sparse = accessor.sparse;
  if (!sparse.isSparse) return numbers;
  const auto count = static_cast<size_t>(sparse.count);
  const auto places =
      numbersIn(sparse.indices.bufferView, static_cast<size_t>(sparse.indices.byteOffset), count, 1,
                sparse.indices.componentType, false);
  const auto values =
      numbersIn(sparse.values.bufferView, static_cast<size_t>(sparse.values.byteOffset), count,
                width, accessor.componentType, accessor.normalized);
  for (size_t i = 0; i < count; ++i) {
    if (!(places[i] >= 0 && places[i] < static_cast<double>(accessor.count)))
      refuseAsDamaged("a sparse accessor names an element that it lacks");
    std::copy_n(&values[i * width], width, &numbers[static_cast<size_t>(places[i]) * width]);
  }
  return numbers;
}

}  // namespace pyro::explosion

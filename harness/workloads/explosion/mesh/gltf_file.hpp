#pragma once

#include <tiny_gltf.h>

#include "base/error.hpp"
#include "base/files.hpp"

namespace pyro::explosion {

// A glTF document with its buffers. The library that parses it checks no index and no range, so all
// access goes through this.
class GltfFile {
 public:
  explicit GltfFile(const Path& path);

  const tinygltf::Model& model() const { return model_; }
  // The document, and the buffers that lie beside it.
  const std::vector<Path>& files() const { return files_; }

  [[noreturn]] void refuseAsDamaged(std::string_view cause) const;

  template <class T>
  const T& entry(const std::vector<T>& list, int64_t index) const {
    if (index < 0 || index >= std::ssize(list))
      refuseAsDamaged(fmt::format("it names an entry {} that it lacks", index));
    return list[static_cast<size_t>(index)];
  }

  // All the numbers of an accessor, whose elements must have `components` each.
  std::vector<double> numbersOf(int accessorIndex, int components) const;

 private:
  std::vector<double> numbersIn(int viewIndex, size_t offset, size_t elements, size_t components,
                                int componentType, bool normalized) const;

  std::string source_;
  std::vector<Path> files_;
  tinygltf::Model model_;
};

}  // namespace pyro::explosion

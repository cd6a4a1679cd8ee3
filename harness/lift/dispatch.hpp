// A dispatch that the layer has copied, joined to its shader's interface.
#pragma once

#include <map>

#include "capture/log.hpp"
#include "shader/module.hpp"

namespace pyro::lift {

// A range of a buffer, or what a view shows of an image.
struct Part {
  // Where one mip level lies in the files. A buffer has just one level.
  struct Level {
    size_t start;
    size_t bytes;
  };

  uint64_t owner = 0;  // the memory of a buffer, or the image
  std::vector<Level> levels{};
  Path before{};
  std::optional<Path> after{};  // It is missing if the dispatch could not write the part.

  uint64_t offset = 0;  // of a buffer, in its memory

  std::string format{};  // of an image. It is empty for a buffer.
  std::vector<size_t> shape{};
  uint32_t plane = 0;
  uint32_t mip = 0;
  uint32_t layer = 0;
  uint32_t layers = 1;

  bool isImage() const { return !format.empty(); }
};

// What one descriptor held.
struct Element {
  std::optional<size_t> part{};
  std::string sampler{};
  std::string texelFormat{};
};

// One way in which the shader reaches a part.
struct Reference {
  size_t part;
  std::string name;  // a good one for its resource
  std::optional<NumberType> type;
  bool writes;
};

struct Dispatch {
  std::string name;
  shader::Module module;
  shader::Constants constants{};
  shader::Interface interface {};  // with those constants
  uint32_t subgroupSize = 0;
  glm::ivec3 groups{1};
  std::optional<size_t> counts{};  // the part that has them, in an indirect dispatch
  std::vector<uint8_t> pushed{};

  std::vector<Part> parts{};
  // For each of the interface's declarations, as many as it has.
  std::vector<std::vector<Element>> elements{};
  std::map<uint32_t, size_t> addresses{};  // the parts, by the places in the push constants
  std::vector<Reference> references{};
};

// Fails with the reason why the dispatch cannot be lifted. `data` is the spool's folder of files.
Dispatch dispatchOf(const capture::Snapshot& snapshot, const capture::Kernel& kernel,
                    const Path& data);

}  // namespace pyro::lift

// The work of a frame as plain data, which gpu::Stream executes.
#pragma once

#include "frame/bindings.hpp"
#include "shader/fault_kind.hpp"
#include "shader/module.hpp"

namespace pyro::frame {

// A copy of a struct, for push constants or an update.
template <class T>
std::vector<std::byte> asBytes(const T& value) {
  const auto bytes = std::as_bytes(std::span(&value, 1));
  return {bytes.begin(), bytes.end()};
}

// The device's address of a buffer, which takes the place of 8 bytes when the command runs.
struct Address {
  uint32_t offset;  // of those bytes
  Buffer buffer;
};

struct Dispatch {
  std::string name;  // of the kernel, for the timings
  const shader::Module* module = nullptr;
  shader::Constants constants{};
  Bindings bindings{};
  std::vector<std::byte> pushed{};  // in whole words
  glm::ivec3 groups{1};
  // In place of `groups`: three counts that earlier work on the device has written.
  Buffer groupCounts{};
  // The module is rewritten to have this group, in place of the one that its source fixes.
  std::optional<glm::ivec3> groupSize{};
  // The traffic that cannot be avoided: each input read once, and each output written once.
  uint64_t bytes = 0;
  // Whether a kernel may have written a buffer that this one reads as a uniform block.
  bool readsWrittenUniforms = false;
  std::vector<Address> addresses{};  // within `pushed`
  uint32_t subgroupSize = 0;         // It is 0 for whatever the device likes.
  bool hasFullSubgroups = false;     // The width of its group is a multiple of that size.
  // The next command may start before this one has ended.
  bool overlapsNext = false;
  std::vector<shader::FaultKind> allowedFaults{};  // The user knows these to be harmless.
};

// Fills a view with a word of 32 bits. Each channel of an image takes it as a float, or as an
// integer if the image holds those.
struct Clear {
  View target;
  uint32_t word = 0;
};

// The two views have the same kind and size, and one mip level each.
struct Copy {
  View source;
  View target;
};

// Writes up to 64 KiB to the start of a view, without waiting for the device.
struct Update {
  Buffer target;
  std::vector<std::byte> bytes;
  std::vector<Address> addresses{};
};

using Operation = std::variant<Dispatch, Clear, Copy, Update>;

// What a command is part of. Its time is counted under these names.
struct Label {
  std::string stage;
  std::string pass;
  int level = -1;  // of a hierarchy of grids

  bool operator==(const Label&) const = default;
};

// Every command sees the results of those before it, unless they overlap it.
struct Command {
  Operation operation;
  Label label{};
  int repeats = 1;
};

// A frame that is known in advance, with all that it needs.
struct Frame {
  std::vector<View> resources;
  std::vector<Command> preparation;  // These run before each frame, and are not timed.
  std::vector<Command> commands;
};

}  // namespace pyro::frame

// What a compiled shader declares: all that one must know to feed it.
#pragma once

#include <array>
#include <glm/vec3.hpp>
#include <optional>

#include "shader/formats.hpp"

namespace pyro::shader {

// A place where a shader finds a resource.
struct Slot {
  uint32_t set = 0;
  uint32_t binding = 0;
  uint32_t element = 0;  // of an array of descriptors

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the 0 in the generated code for a pointer.
  auto operator<=>(const Slot&) const = default;
  // A scenario may name a binding by this number. Set s starts at 16 s.
  std::string number() const { return std::to_string(uint64_t{16} * set + binding); }
  // Or by this, which no two bindings share: the set, a colon and the binding.
  std::string pair() const { return std::to_string(set) + ":" + std::to_string(binding); }
};

enum class Kind {
  uniformBuffer,
  storageBuffer,
  sampledImage,
  storageImage,
  texture,
  uniformTexelBuffer,
  storageTexelBuffer,
  sampler
};

// A member of a uniform block or of the push constants.
struct Uniform {
  struct Number {
    uint32_t offset;
    NumberType type;
  };

  // The variable of its block, if that has a name, then each struct that it lies in, and then
  // itself.
  std::vector<std::string> path;
  bool isUsed = true;
  // They are in the order of its constructor. The address of a buffer is a uint64.
  std::vector<Number> numbers{};
  bool isAddress = false;
  std::optional<NumberType>
      addressedType{};  // of all that an address leads to, unless that differs

  const std::string& name() const { return path.back(); }
};

// What a shader expects at one binding.
struct Declaration {
  Slot slot;
  Kind kind = Kind::uniformBuffer;
  bool isArray = false;  // of descriptors
  uint32_t count = 1;    // It is 0 for an array whose length is open.
  // The variable's name comes first, and then those of its block. An optimized module has none.
  std::vector<std::string> names{};
  std::vector<uint32_t> variables{};  // the ids of all the variables at this binding
  // These two are what the shader declares. accesses.hpp tells what its code does.
  bool reads = true;
  bool writes = false;
  std::optional<NumberType> type{};  // of all its numbers, unless they differ
  MixedTypes mixedTypes{};           // if they differ, and all have 4 bytes

  int dimensions = 0;  // of an image. It is 0 for one that has several samples in a texel.
  bool hasLayers = false;
  bool isCube = false;
  Format format{0};  // of its texels, as formatOfSpirv() gives it

  uint64_t fixedBytes = 0;    // of a buffer, before its array of open length
  uint64_t elementBytes = 0;  // of that array
  std::vector<Uniform> uniforms{};

  bool isBuffer() const { return kind == Kind::uniformBuffer || kind == Kind::storageBuffer; }
  bool isTexelBuffer() const {
    return kind == Kind::uniformTexelBuffer || kind == Kind::storageTexelBuffer;
  }
  // Whether it is an image or a texel buffer that the shader could write.
  bool storesTexels() const {
    return kind == Kind::storageImage || kind == Kind::storageTexelBuffer;
  }
  bool isImage() const { return !isBuffer() && !isTexelBuffer() && kind != Kind::sampler; }
  std::string name() const { return names.empty() ? slot.number() : names.front(); }
};

// The value of a specialization constant, as the bits of its type.
struct Constant {
  uint32_t id = 0;
  uint64_t bits = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the 0 in the generated code for a pointer.
  auto operator<=>(const Constant&) const = default;
};

// Values for some specialization constants. The others keep their defaults.
class Constants {
 public:
  // Both replace an earlier value. A bool or an int can be given as it is.
  void set(uint32_t id, std::integral auto value) { setBits(id, static_cast<uint64_t>(value)); }
  Constants with(uint32_t id, std::integral auto value) && {
    set(id, value);
    return std::move(*this);
  }

  std::optional<uint64_t> find(uint32_t id) const;
  const std::vector<Constant>& all() const { return values_; }

 private:
  void setBits(uint32_t id, uint64_t bits);

  std::vector<Constant> values_;
};

struct SpecializationConstant {
  // Every variable with this constant_id gives a name, and a side of the group is also called
  // local_size_x, _y or _z.
  std::vector<std::string> names;
  uint32_t id;
  NumberType type;
  uint32_t largestDefault = 0;  // among those variables, if they are integers
  double firstDefault = 0;
};

// A type of matrix that the threads of a subgroup, or of a whole group, hold together.
struct CooperativeMatrix {
  enum class Use { left, right, sum };

  std::optional<NumberType> type;
  uint32_t rows;
  uint32_t columns;
  Use use;
  bool spansGroup;
};

struct Interface {
  std::vector<Declaration> declarations;  // in the order of their slots
  std::vector<Uniform> pushed;
  uint32_t pushBytes = 0;                         // in whole words, as Vulkan pushes them
  std::vector<SpecializationConstant> constants;  // in the order of their ids
  glm::ivec3 group{1};
  std::array<std::optional<uint32_t>, 3> groupIds{};  // of the sides that are constants
  // The shader never learns which group a thread is in, so any shape gives the same results.
  bool ignoresGroups = false;
  uint64_t sharedBytes = 0;  // at the least, since a driver may pad them
  bool takesFilteredSamples = false;
  bool wasHlsl = false;
  std::vector<CooperativeMatrix> matrices;
  // The names and numbers of the bindings, and the names of the uniforms, that the module has but
  // this entry point does not use.
  std::vector<std::string> idleBindings;
  std::vector<std::string> idleValues;
};

}  // namespace pyro::shader

// A `workload` for one variant, with every expression evaluated.
#pragma once

#include "frame/resources.hpp"
#include "scenario/scenario.hpp"
#include "shader/fault_kind.hpp"
#include "shader/loading.hpp"

namespace pyro::custom {

// A resource has at most this many bytes.
inline constexpr uint64_t maxResourceBytes = uint64_t{4} << 30U;

// A file with the values of a resource.
struct DataFile {
  std::string path;
  std::string array;  // the name to look for in an .npz
  std::string place;  // in the scenario, for errors
};

// What a resource starts with: one of these, or else zeros.
struct Contents {
  std::optional<DataFile> file{};
  std::vector<double> fill{};
  std::optional<uint64_t> seed{};
  glm::dvec2 range{0, 1};
  // The files of the further mip levels. Without them, a level is a smaller copy of the first.
  std::vector<DataFile> furtherFiles{};
  bool isShrunk = false;
};

// A buffer, or one mip level of an image. The levels of an image t follow each other in a plan,
// under the names t, t.mip1, t.mip2 and so on.
struct Resource {
  std::string name;
  shader::Format format{1};
  // A double cannot hold every 64-bit integer, so one is checked as two channels of uint32.
  std::optional<NumberType> wideType{};
  bool isImage = false;
  std::vector<size_t> shape{};  // without an image's layers and channels
  std::optional<uint32_t> layers{};
  uint32_t mip = 0;
  uint32_t mips = 1;  // of the whole image
  Contents contents{};
  bool isScratch = false;  // it is never checked

  // As the scenario states it.
  NumberType type() const { return wideType.value_or(format.type); }
  // As a .npy file has it.
  std::vector<size_t> fileShape() const;
  // The same, with the two words of a 64-bit integer as a last axis.
  std::vector<size_t> arrayShape() const;
  size_t count() const;
  uint64_t bytes() const { return count() * traitsOf(format.type).bytes; }
  // Its kind, size and format, for a resource that does not exist yet.
  frame::View view() const;
  // That of the first level with all those after it.
  frame::View viewOfAllMips() const;
  // "a buffer of float32", "a 2D image of rgba8"
  std::string kind() const;
};

// What a key of `bind` is given: a resource or part of one, a way to sample, or a list of those.
struct Target {
  std::string name{};
  std::optional<uint64_t> offset{};
  std::optional<uint64_t> size{};
  std::optional<uint32_t> mip{};
  std::optional<uint32_t> layer{};
  std::optional<shader::Format> as{};
  std::vector<Target> items{};
};

// One of the numbers that a key of `values` is given.
struct Value {
  double number = 0;
  std::optional<uint64_t> wideInteger{};  // the bits of one that the double has rounded
  std::optional<Target> address{};
};

// A dispatch or a transfer. Loops are unrolled into these.
struct Step {
  enum class Kind { dispatch, copy, fill };

  Kind kind = Kind::dispatch;
  std::string name{};
  std::string place{};
  int repeat = 1;

  // A copy goes from the first to the second, and a fill puts its value into the second.
  Target from{};
  Target to{};
  double value = 0;

  // The shader, under the name and the tag that it has in the library.
  shader::UserKernel kernel{};
  // A dispatch has one of these three.
  std::optional<glm::ivec3> threads{};
  std::optional<glm::ivec3> groups{};
  std::optional<Target> groupCounts{};
  codec::Named<Target> bind{};
  codec::Named<std::vector<Value>> values{};  // The member b of a struct a is a.b.
  std::optional<uint64_t> bytes{};
  uint32_t subgroupSize = 0;
  bool overlapsNext = false;
  std::vector<shader::FaultKind> allowedFaults{};
};

struct Expectation {
  std::string resource;
  std::string place{};
  std::optional<DataFile> file{};
  std::optional<double> tolerance{};
  std::optional<double> rtol{};
  std::optional<double> atol{};
  std::optional<bool> anyOrder{};
  bool mayStay = false;
};

struct Plan {
  Path folder;                // that its files are relative to
  shader::Defines defines{};  // of its parameters
  std::vector<Resource> resources{};
  std::vector<Step> steps{};
  std::vector<Expectation> expected{};
  bool coldCache = false;

  // Fails if there is none.
  const Resource& resource(const std::string& name, const std::string& place = "") const;
};

// `source` is the scenario's name in errors.
Plan planOf(const Variant& variant, const Scenario& scenario, const std::string& source);
Plan planOf(const Case& subject, const Scenario& scenario);

bool meetsRequirements(const Variant& variant, const Scenario& scenario, const std::string& source);

}  // namespace pyro::custom

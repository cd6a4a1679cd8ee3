// A `workload` for one variant, with every expression evaluated.
#pragma once

#include "frame/resources.hpp"
#include "scenario/scenario.hpp"

namespace pyro::custom {

// A resource has at most this many bytes.
inline constexpr uint64_t maxResourceBytes = uint64_t{4} << 30U;

struct Resource {
  std::string name;
  std::string place;  // in the scenario, for errors
  shader::Format format{1};
  bool isImage = false;
  std::vector<size_t> shape{};  // without an image's channels

  // It starts with one of these, or else with zeros.
  std::optional<std::string> file{};
  std::vector<double> fill{};
  std::optional<uint64_t> seed{};
  glm::dvec2 range{0, 1};

  bool isScratch = false;  // it is never checked

  // As a .npy file has it.
  std::vector<size_t> arrayShape() const;
  size_t count() const;
  uint64_t bytes() const { return count() * traitsOf(format.type).bytes; }
  // Its kind, size and format, for a resource that does not exist yet.
  frame::View view() const;
  // "a buffer of float32", "a 2D image of rgba8"
  std::string kind() const;
};

// One entry of `dispatches`.
struct Step {
  std::string name;
  std::string place;
  std::string source;
  std::string entry;
  glm::ivec3 threads{1};
  codec::Named<std::vector<std::string>> bind{};
  codec::Named<std::vector<double>> values{};
  int repeat = 1;
  std::optional<uint64_t> bytes{};
  // Its shader goes by these two in the library.
  std::string kernel{};
  std::string tag{};
};

struct Expectation {
  std::string resource;
  std::string place{};
  std::optional<std::string> file{};
  std::optional<double> tolerance{};
  std::optional<double> rtol{};
  std::optional<double> atol{};
  std::optional<bool> anyOrder{};
};

struct Plan {
  Path folder;  // that its files are relative to
  std::map<std::string, std::string> defines;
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

#pragma once

#include <map>
#include <set>

#include "shader/module.hpp"

namespace pyro::shader {

// A compiled shader of the user's.
struct File {
  std::string bytes;
  std::string entry{};      // An empty one takes the only entry point.
  bool isPrebuilt = false;  // It replaces a built-in shader, and came as SPIR-V.
  bool isRobust = false;    // See Module.
  std::string compiler{};   // the name and the version of the user's, if that made it
};

// By file name, such as gradient.f16.p32.packed.spv. A file with the name of an embedded one
// replaces it.
using Files = std::map<std::string, File>;
// By the folder that a variant's `shaders` names. The files under "" are for all variants.
using UserFiles = std::map<std::string, Files>;

// A reference must not inherit the faults of the shaders that it judges, so it takes the embedded
// ones. All else takes those that the user chose.
enum class Origin { chosen, embedded };

// A kernel is compiled once for each combination of its axes in kernels/axes.json, into a file such
// as gradient.f16.p32.packed.spv. These are the choices on the axes, such as "f16".
using Tags = std::vector<std::string_view>;

// The embedded shaders and the user's.
class Library {
 public:
  explicit Library(const UserFiles& users);

  // The compiled form of the kernel that has the most of these tags, and no others. A replacement
  // in the variant's `folder` comes before one for all variants.
  const Module& find(std::string_view kernel, const Tags& tags = {}, Origin origin = Origin::chosen,
                     const std::string& folder = "") const;
  const std::string& hash() const { return hash_; }
  // For each kernel, over all its compiled forms.
  const std::map<std::string, std::string>& kernelHashes() const { return kernelHashes_; }
  // For each form of the kernels that a scenario brings, by its name without the ending.
  const std::map<std::string, std::string>& formHashes() const { return formHashes_; }
  // What any of the shaders needs of a device. See needsOf().
  const std::set<std::string>& needs() const { return needs_; }
  // Those of the user's that made some of the shaders.
  const std::set<std::string>& compilers() const { return compilers_; }
  bool hasReplacements(const std::string& folder) const {
    return replacements_.contains("") || replacements_.contains(folder);
  }

 private:
  struct Form {
    std::string fileName;
    std::vector<std::string> tags;
    std::string_view bytes;
    mutable std::optional<Module> parsed{};  // on first use, since a process uses few
  };

  void add(const std::string& fileName, std::string_view bytes, std::optional<Module> parsed);

  std::multimap<std::string, Form, std::less<>> forms_;  // by kernel
  std::map<std::string, std::map<std::string, Module>, std::less<>>
      replacements_;  // by folder and file
  std::set<std::string> needs_;
  std::set<std::string> compilers_;
  std::string hash_;
  std::map<std::string, std::string> kernelHashes_;
  std::map<std::string, std::string> formHashes_;
};

}  // namespace pyro::shader

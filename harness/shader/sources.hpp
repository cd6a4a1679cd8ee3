// Finding the text of the user's shaders.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "base/files.hpp"

namespace pyro::shader {

using Defines = std::map<std::string, std::string>;

// The folder that the user's paths are relative to. It remembers what was read, for the run's copy.
class SourceFolder {
 public:
  // A run's copy has no paths that lead out of it, so `isCopy` says where to look for those.
  explicit SourceFolder(Path root, bool isCopy = false) : root_(std::move(root)), isCopy_(isCopy) {}

  // Where the file really is, which is also how errors name it.
  Path locate(const Path& path) const;
  bool has(const Path& path) const { return pathExists(locate(path)) && !isFolder(locate(path)); }
  bool isCopy() const { return isCopy_; }
  // The one file whose path differs from this in letter case at most, as on Windows.
  std::optional<Path> findInAnyCase(const Path& path) const;
  const std::string& read(const Path& path);
  // Adds a file that exists only in the run's copy.
  void keep(const Path& path, std::string bytes) { read_[path] = std::move(bytes); }
  // The files in a folder and in those directly inside it, relative to it, without hidden ones.
  std::vector<Path> list(const Path& folder) const;

  std::vector<Path> filesRead() const;
  // The text of a file that was read or is embedded, by the name that a compiler knows it by.
  std::optional<std::string> textOf(const std::string& name) const;
  // What a compiler of the user's has opened by itself, from the root.
  std::set<Path>& pathsOfCompilers() { return pathsOfCompilers_; }
  const std::set<Path>& pathsOfCompilers() const { return pathsOfCompilers_; }
  // Writes the files that were read.
  void copyTo(const Path& folder) const;

 private:
  Path root_;
  bool isCopy_;
  std::map<Path, std::string> read_;
  std::set<Path> pathsOfCompilers_;
};

// A shader's text with all that it includes.
struct Sources {
  struct File {
    std::string text;
    bool isBuiltIn =
        false;  // it is embedded, or the same as the embedded file whose place it takes
    std::map<std::string, std::string> includes{};  // from their spelling to the file's name
  };

  std::string main;
  std::map<std::string, File> files;  // by the user's path, or by the embedded one after a mark

  bool isBuiltIn() const;
  bool mentions(std::string_view word) const;
};

// A file of the user's. Its includes are looked for beside the including file, in `includeFolders`,
// and then among the embedded sources. A `preamble` is included right after its #version.
Sources gatherUserSources(SourceFolder& folder, const Path& path,
                          const std::vector<std::string>& includeFolders = {},
                          const std::string& preamble = "");
// An embedded kernel, such as fluid/curl.comp, with the files under `overlay` in place of the
// embedded ones.
Sources gatherOverlaid(SourceFolder& folder, const Path& overlay, const std::string& kernel);

Sources gatherEmbedded(const std::string& kernel);

// Null if there is none.
const std::string_view* embeddedSource(std::string_view path);

}  // namespace pyro::shader

#include "shader/sources.hpp"

#include <algorithm>
#include <regex>

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace pyro::shader {
namespace {

constexpr size_t maxSourceBytes = size_t{16} << 20U;
constexpr std::string_view embeddedMark = "(built in) ";

// Within a copy, a way up or from the root is a folder like any other.
Path contained(const Path& path) {
  Path inside;
  for (const Path& part : path.lexically_normal()) {
    inside /= part == ".." ? Path("_up") : part == "/" ? Path("_root") : part;
  }
  return inside;
}

// Also those in a comment or under a false condition, which cost nothing if they are missing.
std::vector<std::string> includesOf(const std::string& text) {
  static const std::regex directive(R"(^\s*#\s*include\s*["<]([^">]+)[">])");
  constexpr size_t longestLine = 1000;
  std::vector<std::string> spellings;
  for (const std::string& line : split(text, '\n')) {
    std::smatch match;
    if (line.size() < longestLine && line.find("include") != std::string::npos &&
        std::regex_search(line, match, directive))
      spellings.push_back(match[1]);
  }
  return spellings;
}

class Gatherer {
 public:
  Gatherer(SourceFolder& folder, std::optional<Path> overlay)
      : folder_(folder), overlay_(std::move(overlay)) {}

  // Each returns the name of the file, if there is one.
  std::optional<std::string> addUserFile(const Path& typed) {
    // Only its name is tidied, because ".." after a symbolic link does not undo that.
    const Path path = typed.lexically_normal();
    if (!folder_.has(typed)) return std::nullopt;
    if (sources.files.contains(path)) return path;
    const std::string text =
        replaceAll(editedText(folder_.read(typed), folder_.locate(typed).string()), "\r\n", "\n");
    const std::string_view* original =
        overlay_ ? embeddedSource(path.lexically_relative(overlay_->lexically_normal()).string())
                 : nullptr;
    return add(path, {validUtf8(text), original && *original == text}, typed.parent_path());
  }

  std::optional<std::string> addFromLibrary(const std::string& path) {
    if (auto own = overlay_ ? addUserFile(*overlay_ / path) : std::nullopt) return own;
    const std::string_view* text = embeddedSource(path);
    if (!text) return std::nullopt;
    return add(std::string(embeddedMark) + path, {std::string(*text), true}, std::nullopt);
  }

  Sources sources;

 private:
  std::string add(const std::string& name, Sources::File file, const std::optional<Path>& beside) {
    const auto [entry, added] = sources.files.emplace(name, std::move(file));
    if (!added) return name;
    for (const std::string& spelling : includesOf(entry->second.text)) {
      const std::string path = replaceAll(spelling, "\\", "/");
      std::optional<std::string> found = beside ? addUserFile(*beside / path) : std::nullopt;
      if (!found) found = addFromLibrary(path);
      if (found) entry->second.includes[spelling] = *found;
    }
    return name;
  }

  SourceFolder& folder_;
  std::optional<Path> overlay_;
};

}  // namespace

Path SourceFolder::locate(const Path& path) const {
  if (isCopy_) return root_ / contained(path);
  Path place = root_;
  for (const Path& part : path) {
    if (part != "." || place.empty()) place /= part;
  }
  return place;
}

const std::string& SourceFolder::read(const Path& path) {
  const Path key = path.lexically_normal();
  const auto known = read_.find(key);
  return known != read_.end() ? known->second : read_[key] = readFile(locate(path), maxSourceBytes);
}

std::vector<Path> SourceFolder::list(const Path& folder) const {
  std::vector<Path> files;
  std::vector<Path> places = foldersIn(locate(folder));
  places.push_back(locate(folder));
  for (const Path& place : places) {
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(place, error)) {
      if (!isFolder(entry) && !entry.path().filename().string().starts_with('.'))
        files.push_back(place == places.back() ? entry.path().filename()
                                               : place.filename() / entry.path().filename());
    }
    if (error && place == places.back())
      throw InputError("cannot read the folder of shaders {}: {}", place.string(), error.message());
  }
  std::ranges::sort(files);
  return files;
}

std::vector<Path> SourceFolder::filesRead() const {
  std::vector<Path> files;
  files.reserve(read_.size());
  for (const auto& [path, bytes] : read_) files.push_back(locate(path));
  return files;
}

void SourceFolder::copyTo(const Path& folder) const {
  for (const auto& [path, bytes] : read_) writeFile(folder / contained(path), bytes);
}

bool Sources::isBuiltIn() const {
  return std::ranges::all_of(files, [](const auto& file) { return file.second.isBuiltIn; });
}

bool Sources::mentions(std::string_view word) const {
  return std::ranges::any_of(
      files, [&](const auto& file) { return file.second.text.find(word) != std::string::npos; });
}

Sources gatherUserSources(SourceFolder& folder, const Path& path) {
  // For its error, which says why a file cannot be read.
  folder.read(path);
  Gatherer gatherer(folder, std::nullopt);
  gatherer.sources.main = gatherer.addUserFile(path).value_or("");
  return std::move(gatherer.sources);
}

Sources gatherOverlaid(SourceFolder& folder, const Path& overlay, const std::string& kernel) {
  Gatherer gatherer(folder, overlay);
  gatherer.sources.main = gatherer.addFromLibrary(kernel).value_or("");
  return std::move(gatherer.sources);
}

const std::string_view* embeddedSource(std::string_view path) {
  const auto file = std::ranges::find(embeddedSources(), path, &EmbeddedFile::name);
  return file == embeddedSources().end() ? nullptr : &file->bytes;
}

}  // namespace pyro::shader

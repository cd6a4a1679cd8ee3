#include "shader/sources.hpp"

#include <algorithm>
#include <regex>

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "shader/godot.hpp"
#include "shader/unity.hpp"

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

// In Shift-JIS, Big5 and GBK, the second byte of a letter may be that of a backslash. At the end of
// a comment it would make the next line part of that.
std::string sourceText(const std::string& edited) {
  std::string text = replaceAll(edited, "\r\n", "\n");
  if (text == validUtf8(text)) return text;
  for (size_t at = text.find("\\\n", 1); at != std::string::npos; at = text.find("\\\n", at + 1)) {
    if (static_cast<unsigned char>(text[at - 1]) >= 0x80) text[at] = ' ';
  }
  return validUtf8(text);
}

// Includes the file of this name after the #version, or else at the start.
void insertPreamble(Sources::File& file, const std::string& name) {
  static const std::regex version(R"([ \t]{0,99}#[ \t]{0,99}version\b)");
  std::vector<std::string> lines = split(file.text, '\n');
  const auto found = std::ranges::find_if(lines, [](const std::string& line) {
    return std::regex_search(line, version, std::regex_constants::match_continuous);
  });
  const auto next = found == lines.end() ? lines.begin() : found + 1;
  lines.insert(next, fmt::format("#include \"(preamble)\"\n#line {}", next - lines.begin() + 1));
  file.text = join(lines, "\n");
  file.includes["(preamble)"] = name;
}

class Gatherer {
 public:
  Gatherer(SourceFolder& folder, std::optional<Path> overlay,
           std::vector<std::string> includeFolders = {})
      : folder_(folder), overlay_(std::move(overlay)), includeFolders_(std::move(includeFolders)) {}

  // Each returns the name of the file, if there is one.
  std::optional<std::string> addUserFile(const Path& typed) {
    // Only its name is tidied, because ".." after a symbolic link does not undo that.
    Path path = typed.lexically_normal();
    if (!folder_.has(typed)) return std::nullopt;
    if (sources.files.contains(path)) return path;
    const std::string text =
        sourceText(editedText(folder_.read(typed), folder_.locate(typed).string()));
    const std::string_view* original =
        overlay_ ? embeddedSource(path.lexically_relative(overlay_->lexically_normal()).string())
                 : nullptr;
    return add(path, {withoutGodotSections(text), original && *original == text},
               typed.parent_path());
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
      if (const auto found = addIncluded(replaceAll(spelling, "\\", "/"), beside))
        entry->second.includes[spelling] = *found;
    }
    return name;
  }

  std::optional<std::string> addIncluded(const std::string& path,
                                         const std::optional<Path>& beside) {
    const std::vector<Path> places = beside ? placesOf(path, *beside) : std::vector<Path>();
    for (const Path& place : places) {
      if (auto found = addUserFile(place)) return found;
    }
    if (auto found = addFromLibrary(path)) return found;
    for (const Path& place : places) {
      if (const auto other = folder_.findInAnyCase(place)) return addUserFile(*other);
    }
    const std::optional<std::string_view> standIn = unityInclude(path);
    return standIn ? std::optional(add(std::string(embeddedMark) + path,
                                       {std::string(*standIn), true}, std::nullopt))
                   : std::nullopt;
  }

  std::vector<Path> placesOf(const std::string& path, Path beside) const {
    std::vector<Path> places{beside / path};
    for (const std::string& each : includeFolders_) places.push_back(Path(each) / path);
    // Unity finds these from the root of the project, which is some way up.
    const int levels = path.starts_with("Assets/") || path.starts_with("Packages/") ? 12 : 0;
    for (int level = 0; level < levels; ++level)
      places.push_back((beside /= "..").lexically_normal() / path);
    return places;
  }

  SourceFolder& folder_;
  std::optional<Path> overlay_;
  std::vector<std::string> includeFolders_;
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

std::optional<Path> SourceFolder::findInAnyCase(const Path& path) const {
  Path found;
  for (const Path& part : path.lexically_normal()) {
    std::vector<Path> matches;
    std::error_code error;
    if (part == ".." || pathExists(locate(found / part))) {
      matches = {part};
    } else {
      for (const auto& entry : std::filesystem::directory_iterator(locate(found / "."), error)) {
        if (foldedCase(entry.path().filename().string()) == foldedCase(part.string()))
          matches.push_back(entry.path().filename());
      }
    }
    if (matches.size() != 1) return std::nullopt;
    found /= matches.front();
  }
  return has(found) ? std::optional(found) : std::nullopt;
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

std::optional<std::string> SourceFolder::textOf(const std::string& name) const {
  const auto* embedded =
      name.starts_with(embeddedMark) ? embeddedSource(name.substr(embeddedMark.size())) : nullptr;
  if (embedded) return std::string(*embedded);
  const auto found = std::ranges::find_if(read_, [&](const auto& each) {
    return each.first == Path(name).lexically_normal() || locate(each.first) == name;
  });
  return found == read_.end() ? std::nullopt
                              : std::optional(sourceText(editedText(found->second, name)));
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

Sources gatherUserSources(SourceFolder& folder, const Path& path,
                          const std::vector<std::string>& includeFolders,
                          const std::string& preamble) {
  Gatherer gatherer(folder, std::nullopt, includeFolders);
  const auto add = [&](const Path& file) {
    // For its error, which says why a file cannot be read.
    folder.read(file);
    return gatherer.addUserFile(file).value_or("");
  };
  Sources& sources = gatherer.sources;
  sources.main = add(path);
  if (!preamble.empty()) insertPreamble(sources.files.at(sources.main), add(preamble));
  return std::move(sources);
}

Sources gatherOverlaid(SourceFolder& folder, const Path& overlay, const std::string& kernel) {
  Gatherer gatherer(folder, overlay);
  gatherer.sources.main = gatherer.addFromLibrary(kernel).value_or("");
  return std::move(gatherer.sources);
}

Sources gatherEmbedded(const std::string& kernel) {
  SourceFolder none({});
  Gatherer gatherer(none, std::nullopt);
  gatherer.sources.main = gatherer.addFromLibrary(kernel).value_or("");
  return std::move(gatherer.sources);
}

const std::string_view* embeddedSource(std::string_view path) {
  const auto file = std::ranges::find(embeddedSources(), path, &EmbeddedFile::name);
  return file == embeddedSources().end() ? nullptr : &file->bytes;
}

}  // namespace pyro::shader

#include "workload/user_shaders.hpp"

#include <regex>
#include <set>
#include <sstream>

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "gpu/shader.hpp"
#include "workload/compile.hpp"

namespace pyro {
namespace {

using Defines = std::map<std::string, std::string>;

bool endsIn(const Path& path, std::initializer_list<std::string_view> endings) {
  return std::ranges::count(endings, lowercase(path.extension().string())) > 0;
}

std::string kernelOf(std::string_view fileName) {
  return std::string(fileName.substr(0, fileName.find('.')));
}

// For each axis, the define that each of its tags stands for.
const Json& kernelAxes() {
  static const Json axes = parseJson(*embeddedSource("axes.json"), "axes.json");
  return axes;
}

// Those of the tags in a name such as gradient.f16.p32.packed.spv.
Defines definesOf(std::string_view fileName) {
  Defines defines;
  for (const std::string& tag : split(fileName, '.')) {
    for (const Json& axis : kernelAxes()) {
      if (tag == kernelOf(fileName) || !axis.contains(tag)) continue;
      const std::vector<std::string> sides = split(axis[tag].get<std::string>(), '=');
      defines[sides.front()] = sides.back();
    }
  }
  return defines;
}

// It is parsed here, so that an error names the user's file.
gpu::ShaderFile checked(const Path& shownAs, gpu::ShaderFile file) {
  gpu::parseShader(shownAs, file.bytes, file.entry);
  return file;
}

gpu::ShaderFiles readSpirvIn(SourceFolder& folder, const Path& overlay,
                             const std::vector<Path>& listed) {
  std::vector<std::string> names;
  for (const EmbeddedFile& each : embeddedShaders()) names.emplace_back(each.name);
  gpu::ShaderFiles files;
  for (const Path& path : listed) {
    if (path.extension() != ".spv" || path.has_parent_path()) continue;
    const Path shown = folder.locate(overlay / path);
    if (std::ranges::count(names, path.string()) == 0)
      throw InputError("{} has the name of no embedded shader{}", shown.string(),
                       suggestion(path.string(), names));
    files[path] = checked(shown, {.bytes = folder.read(overlay / path), .isPrebuilt = true});
  }
  return files;
}

// An edit that is silently left out would be timed as no change.
void noteUnused(const Path& shown, Progress& progress) {
  const std::string name = lowercase(shown.filename().string());
  bool looksLikeAnEdit = endsIn(shown, {".comp", ".glsl", ".h"});
  for (const EmbeddedFile& file : embeddedSources()) {
    looksLikeAnEdit =
        looksLikeAnEdit || (kernelOf(name) == Path(file.name).stem() && !name.ends_with(".spv"));
    if (Path(file.name).filename() == name)
      throw InputError("{} replaces nothing; to do so it must be {} within the folder",
                       shown.string(), file.name);
  }
  if (looksLikeAnEdit)
    progress.notice(
        fmt::format("warning: {} is no built-in kernel, and none includes it", shown.string()));
}

// Finds its function, and the defines that Unity's `#pragma kernel NAME A B=2` gives that one.
void chooseHlslEntry(const OwnKernel& kernel, Compilation& compilation) {
  static const std::regex pragma(R"(\s*#\s*pragma\s+kernel\s+(\w+)([\w\s=.-]*).*)");
  constexpr size_t longestLine = 1000;
  const Sources& sources = compilation.sources;
  std::string entry = kernel.entry;
  for (const std::string& line : split(sources.files.at(sources.main).text, '\n')) {
    std::smatch match;
    if (line.size() > longestLine || !std::regex_match(line, match, pragma) ||
        (!entry.empty() && entry != match[1]))
      continue;
    entry = match[1];
    std::istringstream words(match[2]);
    for (std::string word; words >> word;) {
      const std::vector<std::string> sides = split(word, '=');
      compilation.defines[sides.front()] = sides.size() > 1 ? sides.back() : "1";
    }
    break;
  }
  if (!entry.empty()) compilation.entry = entry;
}

}  // namespace

gpu::ShaderFiles loadReplacements(SourceFolder& folder, const Path& overlay, Progress& progress) {
  const std::vector<Path> listed = folder.list(overlay);
  gpu::ShaderFiles files = readSpirvIn(folder, overlay, listed);
  if (std::ranges::none_of(listed,
                           [](const Path& path) {
                             return endsIn(path, {".comp", ".glsl", ".h"});
                           }) &&
      !files.empty())
    return files;

  std::set<std::string> used;
  std::vector<Compilation> compilations;
  std::vector<std::string> names;
  for (const EmbeddedFile& source : embeddedSources()) {
    if (!source.name.ends_with(".comp")) continue;
    const Sources sources = gatherOverlaid(folder, overlay, std::string(source.name));
    for (const auto& [name, file] : sources.files) used.insert(name);
    if (sources.isBuiltIn()) continue;
    for (const EmbeddedFile& form : embeddedShaders()) {
      if (kernelOf(form.name) != Path(source.name).stem()) continue;
      if (files.contains(names.emplace_back(form.name)))
        throw InputError("{} holds both {} and a changed source of it; keep one",
                         folder.locate(overlay).string(), form.name);
      compilations.push_back({sources, definesOf(form.name)});
    }
  }
  bool recognized = !files.empty();
  for (const Path& path : listed) {
    const bool isUsed = used.contains((overlay / path).lexically_normal());
    if (!isUsed && !embeddedSource(path.string()))
      noteUnused(folder.locate(overlay / path), progress);
    recognized = recognized || isUsed;
  }
  if (!recognized) {
    throw InputError(
        "{} holds no .spv file, and none of the sources that `pyrobench shaders --out DIR` writes",
        folder.locate(overlay).string());
  }
  const std::vector<std::string> modules = compile(compilations, folder, progress);
  for (size_t i = 0; i < modules.size(); ++i)
    files[names[i]] = checked(compilations[i].sources.main, {modules[i]});
  return files;
}

gpu::ShaderFiles loadOwnKernel(SourceFolder& folder, const OwnKernel& kernel, Progress& progress) {
  const Path shown = folder.locate(kernel.source);
  if (endsIn(shown, {".spv"}))
    return {{kernel.name + ".spv", checked(shown, {folder.read(kernel.source), kernel.entry})}};

  Compilation common{.sources = gatherOwn(folder, kernel.source),
                     .isHlsl = endsIn(shown, {".hlsl", ".compute"}),
                     .bindsByName = true};
  if (common.isHlsl) chooseHlslEntry(kernel, common);
  std::vector<std::string> stems{kernel.name};
  for (const Json& axis : kernelAxes()) {
    // An axis with one choice is for forms that only the built-in kernels have.
    if (axis.size() == 1) continue;
    if (!common.sources.mentions(split(axis.front().get<std::string>(), '=').front())) continue;
    for (const std::string& stem : std::exchange(stems, {})) {
      for (const auto& choice : axis.items())
        stems.push_back(fmt::format("{}.{}", stem, choice.key()));
    }
  }
  std::vector<Compilation> compilations(stems.size(), common);
  for (size_t i = 0; i < stems.size(); ++i) {
    compilations[i].defines.merge(definesOf(stems[i]));
    // GLSL starts only at main.
    if (!common.isHlsl && !kernel.entry.empty() && kernel.entry != "main")
      compilations[i].defines[kernel.entry] = "main";
  }
  const std::vector<std::string> modules = compile(compilations, folder, progress);
  gpu::ShaderFiles files;
  for (size_t i = 0; i < stems.size(); ++i) files[stems[i] + ".spv"] = checked(shown, {modules[i]});
  return files;
}

bool isShaderSource(const Path& path) {
  return endsIn(path, {".comp", ".glsl", ".hlsl", ".compute", ".spv"});
}

bool isEmbeddedKernel(std::string_view name) {
  return std::ranges::any_of(embeddedShaders(),
                             [&](const EmbeddedFile& file) { return kernelOf(file.name) == name; });
}

}  // namespace pyro

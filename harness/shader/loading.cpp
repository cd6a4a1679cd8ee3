#include "shader/loading.hpp"

#include <set>

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "shader/compile.hpp"
#include "shader/direct3d.hpp"
#include "shader/unity.hpp"
#include "shader/validation.hpp"

namespace pyro::shader {
namespace {

bool endsIn(const Path& path, std::initializer_list<std::string_view> endings) {
  return std::ranges::count(endings, lowercase(path.extension().string())) > 0;
}

bool isHlsl(const Path& source) {
  return endsIn(source, {".hlsl", ".compute"});
}

std::string kernelOf(std::string_view fileName) {
  return std::string(fileName.substr(0, fileName.find('.')));
}

// For each axis, the define that each of its tags stands for.
const Json& kernelAxes() {
  static const Json axes = parseJson(*embeddedSource("axes.json"), "axes.json");
  return axes;
}

// The defines of the tags in a name such as gradient.f16.p32.packed.spv.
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
File checked(const Path& shownAs, File file) {
  parseModule(shownAs, file.bytes, file.entry);
  return file;
}

File prebuilt(SourceFolder& folder, const Path& path, File file) {
  file.bytes = folder.read(path);
  validate(folder.locate(path), wordsIn(folder.locate(path), file.bytes));
  return checked(folder.locate(path), std::move(file));
}

Files readSpirvIn(SourceFolder& folder, const Path& overlay, const std::vector<Path>& listed) {
  std::vector<std::string> names;
  for (const EmbeddedFile& each : embeddedShaders()) names.emplace_back(each.name);
  Files files;
  for (const Path& path : listed) {
    if (path.extension() != ".spv" || path.has_parent_path()) continue;
    const Path shown = folder.locate(overlay / path);
    if (std::ranges::count(names, path.string()) == 0)
      throw InputError("{} has the name of no embedded shader{}", shown.string(),
                       suggestion(path.string(), names));
    files[path] = prebuilt(folder, overlay / path, {.isPrebuilt = true});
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

Compilation compilationOf(const UserKernel& kernel, Sources sources) {
  Compilation compilation{
      .sources = std::move(sources), .isHlsl = isHlsl(kernel.source), .bindsByName = true};
  // Variants that differ only in what the text does not name then share a compilation.
  for (const auto& [name, value] : kernel.defines) {
    if (compilation.sources.mentions(name) || compilation.sources.mentions("##"))
      compilation.defines[name] = value;
  }
  if (!compilation.isHlsl) {
    // GLSL starts only at main.
    if (!kernel.entry.empty() && kernel.entry != "main") compilation.defines[kernel.entry] = "main";
    return compilation;
  }
  if (!kernel.entry.empty()) compilation.entry = kernel.entry;
  const std::string& text = compilation.sources.files.at(compilation.sources.main).text;
  chooseUnityKeywords(text, compilation.defines);
  for (auto& [name, defines] : unityKernelsIn(text)) {
    if (!kernel.entry.empty() && kernel.entry != name) continue;
    compilation.entry = name;
    compilation.defines.merge(defines);
    break;
  }
  return compilation;
}

// The names of its forms' files, without their ending.
std::vector<std::string> formsOf(const UserKernel& kernel, const Sources& sources) {
  if (!kernel.tag.empty()) return {kernel.name + "." + kernel.tag};
  std::vector<std::string> stems{kernel.name};
  for (const Json& axis : kernelAxes()) {
    // An axis with one choice is for forms that only the built-in kernels have.
    if (axis.size() == 1 || !sources.mentions(split(axis.front().get<std::string>(), '=').front()))
      continue;
    for (const std::string& stem : std::exchange(stems, {})) {
      for (const auto& choice : axis.items())
        stems.push_back(fmt::format("{}.{}", stem, choice.key()));
    }
  }
  return stems;
}

File finished(const UserKernel& kernel, const Path& shownAs, const std::string& bytes) {
  Module module = parseModule(shownAs, bytes);
  if (isHlsl(kernel.source)) followDirect3d(module.code);
  return {std::string(asChars(std::as_bytes(std::span(module.code))))};
}

}  // namespace

Files loadReplacements(SourceFolder& folder, const Path& overlay, Progress& progress) {
  const std::vector<Path> listed = folder.list(overlay);
  Files files = readSpirvIn(folder, overlay, listed);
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

Files loadUserKernels(SourceFolder& folder, const std::vector<UserKernel>& kernels,
                      Progress& progress) {
  struct Form {
    const UserKernel* kernel;
    std::string stem;
    size_t compilation;
  };
  std::vector<Form> forms;
  std::vector<Compilation> compilations;
  std::map<std::tuple<std::string, std::string, Defines>, size_t> known;
  std::map<std::string, Sources> gathered;
  Files files;
  for (const UserKernel& kernel : kernels) {
    if (endsIn(kernel.source, {".spv"})) {
      files[formsOf(kernel, {}).front() + ".spv"] =
          prebuilt(folder, kernel.source, {.entry = kernel.entry});
      continue;
    }
    if (!gathered.contains(kernel.source))
      gathered[kernel.source] = gatherUserSources(folder, kernel.source);
    for (const std::string& stem : formsOf(kernel, gathered[kernel.source])) {
      Compilation compilation = compilationOf(kernel, gathered[kernel.source]);
      compilation.defines.merge(definesOf(stem));
      const auto [entry, added] = known.try_emplace(
          {kernel.source, compilation.entry, compilation.defines}, compilations.size());
      if (added) compilations.push_back(std::move(compilation));
      forms.push_back({&kernel, stem, entry->second});
    }
  }
  const std::vector<std::string> modules = compile(compilations, folder, progress);
  for (const auto& [kernel, stem, compilation] : forms)
    files[stem + ".spv"] = finished(*kernel, folder.locate(kernel->source), modules[compilation]);
  return files;
}

bool isShaderSource(const Path& path) {
  return endsIn(path, {".comp", ".glsl", ".hlsl", ".compute", ".spv"});
}

bool isEmbeddedKernel(std::string_view name) {
  return std::ranges::any_of(embeddedShaders(),
                             [&](const EmbeddedFile& file) { return kernelOf(file.name) == name; });
}

}  // namespace pyro::shader

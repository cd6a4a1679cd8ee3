#include "shader/loading.hpp"

#include <set>

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "shader/compile.hpp"
#include "shader/own_compiler.hpp"
#include "shader/unity.hpp"
#include "shader/validation.hpp"

namespace pyro::shader {
namespace {

bool endsIn(const Path& path, std::initializer_list<std::string_view> endings) {
  return std::ranges::count(endings, lowercase(path.extension().string())) > 0;
}

Language languageOf(const UserKernel& kernel) {
  return kernel.options.language.value_or(
      shader::languageOf(kernel.source).value_or(Language::glsl));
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
File checked(const Path& shownAs, File file, std::optional<bool> robust = false) {
  const bool wasHlsl = parseModule(shownAs, file.bytes, file.entry).interface.wasHlsl;
  file.isRobust = robust.value_or(wasHlsl);
  return file;
}

// For SPIR-V that our compiler has not made.
File validated(const Path& shownAs, File file, std::optional<bool> robust = false) {
  validate(shownAs, wordsIn(shownAs, file.bytes));
  return checked(shownAs, std::move(file), robust);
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
    files[path] = validated(shown, {.bytes = folder.read(overlay / path), .isPrebuilt = true});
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

// An error in a built-in file can only come from one of the user's that it includes.
std::vector<Compiled> compileEdits(const std::vector<Compilation>& compilations,
                                   SourceFolder& folder, const Path& overlay, Progress& progress) {
  try {
    return compile(compilations, folder, progress);
  } catch (const InputError& error) {
    if (std::string_view(error.what()).find("(built in)") == std::string_view::npos) throw;
    throw InputError(
        "{}\nIf another release wrote {}, delete the files there that you did not edit.",
        error.what(), folder.locate(overlay).string());
  }
}

Compilation compilationOf(const UserKernel& kernel, Sources sources) {
  Compilation compilation{.sources = std::move(sources),
                          .isHlsl = languageOf(kernel) == Language::hlsl,
                          .bindsByName = true};
  // Variants that differ only in what the text does not name then share a compilation.
  for (const auto& [name, value] : kernel.options.defines) {
    const std::string word = name.substr(0, name.find('('));
    const auto namesIt = [&](const auto& other) {
      return other.second.find(word) != std::string::npos;
    };
    if (compilation.sources.mentions(word) || compilation.sources.mentions("##") ||
        std::ranges::any_of(kernel.options.defines, namesIt))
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

// Collects the forms of kernels, and compiles what they have in common once.
class KernelLoader {
 public:
  explicit KernelLoader(SourceFolder& folder) : folder_(folder) {}

  void add(const UserKernel& kernel) {
    const CompileOptions& options = kernel.options;
    const std::string stem = formsOf(kernel, {}).front();
    if (!stems_.insert(stem).second) return;
    if (!options.compiler.empty()) {
      const OwnCompilation own{options.compiler, kernel.source,
                               kernel.entry.empty() ? "main" : kernel.entry, options.defines,
                               options.includeFolders};
      const auto [known, isNew] = ownPlaces_.try_emplace(own, ownCompilations_.size());
      if (isNew) ownCompilations_.push_back(own);
      ownForms_.push_back({&kernel, stem, known->second});
    } else if (languageOf(kernel) == Language::spirv) {
      files_[stem + ".spv"] =
          validated(folder_.locate(kernel.source), {folder_.read(kernel.source), kernel.entry},
                    options.robust);
    } else {
      addSource(kernel);
    }
  }

  Files finish(Progress& progress) {
    const std::vector<Compiled> ours = compile(compilations_, folder_, progress);
    for (const auto& [kernel, stem, place] : forms_)
      files_[stem + ".spv"] =
          checked(folder_.locate(kernel->source), {ours[place].spirv}, kernel->options.robust);
    const std::vector<Compiled> own = compile(ownCompilations_, folder_, progress);
    for (const auto& [kernel, stem, place] : ownForms_) {
      const std::string shownAs = fmt::format("{}, as the `compiler` has written it",
                                              folder_.locate(kernel->source).string());
      // A compiler may rename the entry point, and then writes only that one.
      const bool hasSeveral = entryPointsOf(wordsIn(shownAs, own[place].spirv)).size() > 1;
      files_[stem + ".spv"] = validated(shownAs,
                                        {.bytes = own[place].spirv,
                                         .entry = hasSeveral ? kernel->entry : "",
                                         .compiler = own[place].compiler},
                                        kernel->options.robust);
    }
    return std::move(files_);
  }

 private:
  struct Form {
    const UserKernel* kernel;
    std::string stem;
    size_t compilation;
  };

  void addSource(const UserKernel& kernel) {
    const CompileOptions& options = kernel.options;
    const std::string search =
        oneLine(JsonArray{kernel.source, options.includeFolders, options.preamble});
    if (!gathered_.contains(search))
      gathered_[search] =
          gatherUserSources(folder_, kernel.source, options.includeFolders, options.preamble);
    for (const std::string& stem : formsOf(kernel, gathered_[search])) {
      Compilation compilation = compilationOf(kernel, gathered_[search]);
      compilation.defines.merge(definesOf(stem));
      const auto [known, isNew] =
          places_.try_emplace({search, compilation.isHlsl, compilation.entry, compilation.defines},
                              compilations_.size());
      if (isNew) compilations_.push_back(std::move(compilation));
      forms_.push_back({&kernel, stem, known->second});
    }
  }

  SourceFolder& folder_;
  std::set<std::string> stems_;
  std::map<std::string, Sources> gathered_;
  std::vector<Compilation> compilations_;
  std::map<std::tuple<std::string, bool, std::string, Defines>, size_t> places_;
  std::vector<Form> forms_;
  std::vector<OwnCompilation> ownCompilations_;
  std::map<OwnCompilation, size_t> ownPlaces_;
  std::vector<Form> ownForms_;
  Files files_;
};

}  // namespace

Files loadReplacements(SourceFolder& folder, const Path& overlay, Progress& progress,
                       bool keepsLines) {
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
      compilations.push_back(
          {.sources = sources, .defines = definesOf(form.name), .keepsLines = keepsLines});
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
  const std::vector<Compiled> modules = compileEdits(compilations, folder, overlay, progress);
  for (size_t i = 0; i < modules.size(); ++i)
    files[names[i]] = checked(compilations[i].sources.main, {modules[i].spirv});
  return files;
}

std::vector<Module> withLines(const std::vector<const Module*>& embedded) {
  std::vector<Compilation> compilations;
  for (const Module* module : embedded) {
    const auto source = std::ranges::find_if(embeddedSources(), [&](const EmbeddedFile& each) {
      return Path(each.name).filename() == kernelOf(module->fileName) + ".comp";
    });
    compilations.push_back({.sources = gatherEmbedded(std::string(source->name)),
                            .defines = definesOf(module->fileName),
                            .keepsLines = true});
  }
  Silence silence;
  std::vector<Module> modules;
  for (const Compiled& each : compile(compilations, SourceFolder({}), silence))
    modules.push_back(parseModule(embedded[modules.size()]->fileName, each.spirv));
  return modules;
}

Files loadUserKernels(SourceFolder& folder, const std::vector<UserKernel>& kernels,
                      Progress& progress) {
  KernelLoader loader(folder);
  for (const UserKernel& kernel : kernels) loader.add(kernel);
  return loader.finish(progress);
}

std::optional<Language> languageOf(const Path& source) {
  if (endsIn(source, {".comp", ".glsl"})) return Language::glsl;
  if (endsIn(source, {".hlsl", ".compute"})) return Language::hlsl;
  return endsIn(source, {".spv"}) ? std::optional(Language::spirv) : std::nullopt;
}

std::string whyNoShader(const Path& source) {
  if (endsIn(source, {".vert", ".frag", ".geom", ".tesc", ".tese", ".mesh", ".task", ".shader"}))
    return "it is a shader for draws, which are not supported";
  if (endsIn(source, {".wgsl", ".slang"}))
    return "its language needs a `compiler`, such as naga or slangc";
  return "it is not GLSL (.comp, .glsl), HLSL (.hlsl, .compute) or SPIR-V (.spv) by its ending; "
         "give its `language`, or a `compiler`";
}

bool isEmbeddedKernel(std::string_view name) {
  return std::ranges::any_of(embeddedShaders(),
                             [&](const EmbeddedFile& file) { return kernelOf(file.name) == name; });
}

}  // namespace pyro::shader

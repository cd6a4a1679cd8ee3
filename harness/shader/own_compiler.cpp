#include "shader/own_compiler.hpp"

#include <deque>
#include <future>

#include "base/command.hpp"
#include "base/error.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "shader/compile.hpp"

namespace pyro::shader {
namespace {

std::vector<std::string> commandOf(const OwnCompilation& compilation, const Path& output) {
  std::vector<std::string> words;
  for (const std::string& word : compilation.command) {
    if (word == "{defines}") {
      for (const auto& [name, value] : compilation.defines)
        words.push_back(fmt::format("-D{}={}", name, value));
    } else if (word == "{includes}") {
      for (const std::string& folder : compilation.includeFolders) words.push_back("-I" + folder);
    } else {
      // A name that starts with a dash must not pass for an option.
      const std::string source =
          (compilation.source.starts_with('-') ? "./" : "") + compilation.source;
      words.push_back(replaceAll(
          replaceAll(replaceAll(word, "{entry}", compilation.entry), "{output}", output.string()),
          "{source}", source));
    }
  }
  return words;
}

std::vector<std::string> linesOf(const std::string& output) {
  constexpr size_t mostLines = 24;
  std::vector<std::string> lines = split(validUtf8(output), '\n');
  std::erase_if(lines, [](const std::string& line) { return trimmed(line).empty(); });
  lines.resize(std::min(lines.size(), mostLines));
  return lines;
}

// Where a run keeps the result, within its copy of the folder.
Path keptPathOf(const OwnCompilation& compilation) {
  return Path("_compiled") /
         hashText(oneLine(commandOf(compilation, "{output}")) + compilation.source);
}

class OwnCompiler {
 public:
  explicit OwnCompiler(const SourceFolder& folder)
      : folder_(std::filesystem::absolute(folder.locate("."))) {}

  std::optional<Compiled> findInCache(const OwnCompilation& compilation) {
    std::optional<Compiled> known = cache_.find(keyOf(compilation));
    if (!known) return known;
    for (const auto& [path, state] : known->inputs.get_ref<const JsonObject&>()) {
      if (state != stateOf(path)) return std::nullopt;
    }
    return known;
  }

  std::future<CommandResult> start(const OwnCompilation& compilation) {
    if (!outputs_) outputs_.emplace();
    return std::async(std::launch::async, runCommand, commandOf(compilation, outputOf(compilation)),
                      CommandOptions{.folder = folder_, .watchesFiles = true});
  }

  Compiled finish(const OwnCompilation& compilation, CommandResult result) {
    const std::string& program = compilation.command.front();
    if (result.failure.empty() && !pathExists(outputOf(compilation)))
      result.failure = "wrote nothing to {output}";
    if (!result.failure.empty())
      throw InputError("{} does not compile{}: the `compiler` {} {}{}{}", compilation.source,
                       withDefines(compilation.defines), program, result.failure,
                       result.output.empty() ? "" : ":\n", join(linesOf(result.output), "\n"));
    constexpr size_t largest = size_t{64} << 20U;
    Compiled compiled{readFile(outputOf(compilation), largest), linesOf(result.output),
                      versionOf(program)};
    // glslangValidator prints the name of each file, and that is no warning.
    std::erase(compiled.warnings, compilation.source);
    if (!result.paths) return compiled;
    bool mayBeKept = true;
    for (const Path& path : *result.paths) {
      const std::string name = path.string();
      // Such a name could not be stored.
      const bool canBeStored = name == validUtf8(name);
      mayBeKept = mayBeKept && canBeStored;
      if (!canBeStored || !isInput(name)) continue;
      compiled.inputs[name] = stateOf(name);
      // The compiler may have read the file before it was saved.
      std::error_code error;
      if (std::filesystem::is_regular_file(path, error) &&
          std::filesystem::last_write_time(path, error) > start_)
        mayBeKept = false;
    }
    if (mayBeKept) cache_.keep(keyOf(compilation), compiled);
    return compiled;
  }

 private:
  Path outputOf(const OwnCompilation& compilation) const {
    return outputs_.value().path() / (keyOf(compilation) + ".spv");
  }

  bool isInput(const std::string& path) const {
    const std::array<std::string, 4> others{"/proc/", "/sys/", "/dev/",
                                            outputs_ ? outputs_->path().string() : "/dev/"};
    return std::ranges::none_of(others,
                                [&](const std::string& each) { return path.starts_with(each); });
  }

  static std::string listingOf(const Path& folder) {
    std::set<std::string> names;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(folder, error))
      names.insert(entry.path().filename());
    return hashText(join({names.begin(), names.end()}, "/"));
  }

  std::string keyOf(const OwnCompilation& compilation) const {
    std::string all = keptPathOf(compilation).string() + folder_.string();
    for (const char* name : {"PATH", "LD_LIBRARY_PATH"})
      all += "\n" + environmentVariable(name).value_or("");
    return hashText(all);
  }

  // A file that was looked for in vain counts too, since it would have been read.
  const std::string& stateOf(const std::string& path) {
    const auto [entry, isNew] = states_.try_emplace(path);
    if (!isNew) return entry->second;
    if (path.ends_with("/*")) return entry->second = listingOf(Path(path).parent_path());
    std::error_code error;
    try {
      entry->second = std::filesystem::is_regular_file(path, error) ? hashOfFile(path)
                      : pathExists(path)                            ? "there"
                                                                    : "missing";
    } catch (const InputError&) {
      entry->second = "unreadable";
    }
    return entry->second;
  }

  // Its name, and the first line of its answer to --version.
  const std::string& versionOf(const std::string& program) {
    const auto [entry, isNew] = versions_.try_emplace(program, Path(program).filename().string());
    if (!isNew) return entry->second;
    const CommandResult answer =
        runCommand({program, "--version"}, {.folder = folder_, .patienceSeconds = 10});
    const std::vector<std::string> lines = linesOf(answer.output);
    if (answer.failure.empty() && !lines.empty())
      entry->second += fmt::format(": {}", trimmed(utf8Prefix(lines.front(), 200)));
    return entry->second;
  }

  Path folder_;
  std::filesystem::file_time_type start_ = std::filesystem::file_time_type::clock::now();
  Cache cache_;
  std::optional<TemporaryFolder> outputs_;
  std::map<std::string, std::string> states_;
  std::map<std::string, std::string> versions_;
};

Compiled keptResultOf(const OwnCompilation& compilation, SourceFolder& copy) {
  const std::optional<Compiled> kept = Compiled::decode(copy.read(keptPathOf(compilation)));
  if (!kept) throw InputError("{} is damaged", copy.locate(keptPathOf(compilation)).string());
  return *kept;
}

}  // namespace

std::vector<Compiled> compile(const std::vector<OwnCompilation>& compilations, SourceFolder& folder,
                              Progress& progress) {
  std::vector<Compiled> results(compilations.size());
  OwnCompiler compiler(folder);
  std::deque<std::pair<size_t, std::future<CommandResult>>> running;
  const auto finishOldest = [&] {
    auto& [index, result] = running.front();
    progress.update(static_cast<double>(index) / static_cast<double>(results.size()),
                    "compiling " + compilations[index].source);
    results[index] = compiler.finish(compilations[index], result.get());
    running.pop_front();
  };
  for (size_t i = 0; i < compilations.size(); ++i) {
    folder.read(compilations[i].source);
    if (folder.isCopy()) {
      results[i] = keptResultOf(compilations[i], folder);
    } else if (std::optional<Compiled> known = compiler.findInCache(compilations[i])) {
      results[i] = std::move(*known);
    } else {
      running.emplace_back(i, compiler.start(compilations[i]));
    }
    if (running.size() >= compilerJobs()) finishOldest();
  }
  while (!running.empty()) finishOldest();
  for (size_t i = 0; i < results.size(); ++i) {
    folder.keep(keptPathOf(compilations[i]),
                Compiled{results[i].spirv, {}, results[i].compiler}.encode());
    for (const auto& input : results[i].inputs.items())
      folder.pathsOfCompilers().insert(input.key());
  }
  showWarnings(results, progress);
  return results;
}

}  // namespace pyro::shader

#include "shader/compile.hpp"

#include <cstring>
#include <deque>
#include <thread>

#include "base/error.hpp"
#include "base/system.hpp"
#include "base/text.hpp"

namespace pyro::shader {
namespace {

constexpr double compilerPatienceSeconds = 300;

Path compilerProgram() {
  Path program = programFolder() / "pyrobench-compile";
  if (!pathExists(program))
    throw DeviceError(
        "compiling shaders needs {}, which comes with pyrobench and must stay beside it",
        program.string());
  return program;
}

// Compiled shaders by the hash of all that they depend on. It only saves time, so it may be
// missing, damaged or full.
class Cache {
 public:
  std::optional<std::string> find(const std::string& key) const {
    if (folder_.empty() || !pathExists(folder_ / key)) return std::nullopt;
    try {
      const std::string entry = readFile(folder_ / key);
      const std::string spirv = entry.substr(entry.find('\n') + 1);
      return entry.starts_with(hashText(spirv)) ? std::optional(spirv) : std::nullopt;
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  void keep(const std::string& key, const std::string& spirv) {
    try {
      if (!folder_.empty()) writeFile(folder_ / key, {hashText(spirv), "\n", spirv});
    } catch (const WriteError&) {
      folder_.clear();
    }
  }

 private:
  static Path chooseFolder() {
    if (const auto own = environmentVariable("PYROBENCH_CACHE")) return *own;
    const std::optional<Path> caches = userCacheFolder();
    return caches ? *caches / "pyrobench" : Path();
  }

  Path folder_ = chooseFolder();
};

std::string requestFor(const Compilation& compilation) {
  Json files = Json::object();
  for (const auto& [name, file] : compilation.sources.files)
    files[name] = JsonObject{{"text", file.text}, {"includes", file.includes}};
  return oneLine(JsonObject{{"main", compilation.sources.main},
                            {"files", files},
                            {"defines", compilation.defines},
                            {"hlsl", compilation.isHlsl},
                            {"entry", compilation.entry},
                            {"by_name", compilation.bindsByName}});
}

[[noreturn]] void refuse(const Compilation& compilation, const SourceFolder& folder,
                         const std::string& log) {
  constexpr size_t mostLines = 12;
  const auto shown = [&](const std::string& name) {
    return folder.has(name) ? folder.locate(name).string() : name;
  };
  std::vector<std::string> lines = split(trimmed(log), '\n');
  lines.resize(std::min(lines.size(), mostLines));
  for (std::string& line : lines) {
    for (const auto& [name, file] : compilation.sources.files) {
      if (!line.starts_with(name + ":")) continue;
      line.replace(0, name.size(), shown(name));
      break;
    }
  }
  if (compilation.isHlsl && log.find("internal error") != std::string::npos)
    lines.emplace_back(
        "glslang cannot compile all HLSL, such as a buffer that is passed to a function, or 1 for "
        "1u "
        "in an atomic on a RWByteAddressBuffer; change that, or give a .spv from DXC");
  std::vector<std::string> defines;
  for (const auto& [name, value] : compilation.defines)
    defines.push_back(fmt::format("{}={}", name, value));
  throw InputError("{} does not compile{}{}:\n{}", shown(compilation.sources.main),
                   defines.empty() ? "" : " with ", join(defines), join(lines, "\n"));
}

std::string resultOf(ChildProcess& compiler, const Compilation& compilation,
                     const SourceFolder& folder) {
  const std::optional<std::string> line = compiler.readLine(compilerPatienceSeconds);
  if (!line) refuse(compilation, folder, "the compiler " + compiler.wait().description);
  const Json reply = parseJson(*line, "pyrobench-compile");
  if (reply.contains("error")) refuse(compilation, folder, reply["error"].get<std::string>());
  return spirvOf(reply["words"]);
}

}  // namespace

std::vector<std::string> compile(const std::vector<Compilation>& compilations,
                                 const SourceFolder& folder, Progress& progress) {
  if (compilations.empty()) return {};
  const Path program = compilerProgram();
  const std::string compilerHash = hashText(readFile(program));
  Cache cache;
  std::vector<std::string> modules(compilations.size());
  struct Running {
    size_t index;
    std::string key;
    std::unique_ptr<ChildProcess> compiler;
  };
  std::deque<Running> running;
  const auto finishOldest = [&] {
    const auto& [index, key, compiler] = running.front();
    progress.update(static_cast<double>(index) / static_cast<double>(modules.size()),
                    "compiling " + compilations[index].sources.main);
    modules[index] = resultOf(*compiler, compilations[index], folder);
    cache.keep(key, modules[index]);
    running.pop_front();
  };
  for (size_t i = 0; i < compilations.size(); ++i) {
    const std::string request = requestFor(compilations[i]);
    const std::string key = hashText(request) + compilerHash;
    if (const auto known = cache.find(key)) {
      modules[i] = *known;
      continue;
    }
    running.push_back(
        {i, key, std::make_unique<ChildProcess>(program, std::vector<std::string>(), request)});
    if (running.size() >= std::thread::hardware_concurrency()) finishOldest();
  }
  while (!running.empty()) finishOldest();
  return modules;
}

Json wordsOf(std::string_view spirv) {
  std::vector<uint32_t> words(spirv.size() / sizeof(uint32_t));
  std::memcpy(words.data(), spirv.data(), words.size() * sizeof(uint32_t));
  return words;
}

std::string spirvOf(const Json& words) {
  const auto numbers = words.get<std::vector<uint32_t>>();
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(uint32_t)};
}

}  // namespace pyro::shader

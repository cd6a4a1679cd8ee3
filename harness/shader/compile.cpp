#include "shader/compile.hpp"

#include <cstring>
#include <set>
#include <thread>

#include "base/error.hpp"
#include "base/system.hpp"
#include "base/text.hpp"

namespace pyro::shader {
namespace {

constexpr double compilerPatienceSeconds = 300;
constexpr size_t mostRequests = 256;

Path compilerProgram() {
  Path program = programFolder() / "pyrobench-compile";
  if (!pathExists(program))
    throw DeviceError(
        "compiling shaders needs {}, which comes with pyrobench and must stay beside it",
        program.string());
  return program;
}

std::string requestFor(const Compilation& compilation) {
  Json files = Json::object();
  for (const auto& [name, file] : compilation.sources.files)
    files[name] = JsonObject{{"text", file.text}, {"includes", file.includes}};
  return oneLine(JsonObject{{"main", compilation.sources.main},
                            {"files", files},
                            {"defines", compilation.defines},
                            {"hlsl", compilation.isHlsl},
                            {"entry", compilation.entry},
                            {"by_name", compilation.bindsByName},
                            {"lines", compilation.bindsByName || compilation.keepsLines}});
}

// The compiler knows a file by its name in the sources, and the user by its path.
std::string shown(const std::string& name, const SourceFolder& folder) {
  return folder.has(name) ? folder.locate(name).string() : name;
}

std::string located(const std::string& message, const Compilation& compilation,
                    const SourceFolder& folder) {
  for (const auto& [name, file] : compilation.sources.files) {
    if (message.starts_with(name + ":")) return shown(name, folder) + message.substr(name.size());
  }
  const bool lacksFile = message.starts_with("error:") || message.starts_with("warning:");
  return lacksFile ? shown(compilation.sources.main, folder) + ": " + message : message;
}

[[noreturn]] void refuse(const Compilation& compilation, const SourceFolder& folder,
                         const std::string& log) {
  // The last line may say what to do.
  constexpr std::ptrdiff_t mostLines = 12;
  std::vector<std::string> lines = split(trimmed(log), '\n');
  if (std::ssize(lines) > mostLines) lines.erase(lines.begin() + mostLines - 1, lines.end() - 1);
  for (std::string& line : lines) line = located(line, compilation, folder);
  if (log.find("extension not supported") != std::string::npos)
    lines.emplace_back("a newer glslc may know that extension; give one as the `compiler`");
  throw InputError("{} does not compile{}:\n{}", shown(compilation.sources.main, folder),
                   withDefines(compilation.defines), join(lines, "\n"));
}

Compiled resultOf(ChildProcess& compiler, const Compilation& compilation,
                  const SourceFolder& folder) {
  const std::optional<std::string> line = compiler.readLine(compilerPatienceSeconds);
  if (!line)
    refuse(compilation, folder,
           fmt::format("the compiler {}; a workload can give another `compiler`",
                       compiler.wait().description));
  const Json reply = parseJson(*line, "pyrobench-compile");
  if (reply.contains("error")) refuse(compilation, folder, reply["error"].get<std::string>());
  return {spirvOf(reply["words"]), reply["warnings"].get<std::vector<std::string>>()};
}

}  // namespace

std::vector<Compiled> compile(const std::vector<Compilation>& compilations,
                              const SourceFolder& folder, Progress& progress) {
  if (compilations.empty()) return {};
  const Path program = compilerProgram();
  const std::string compilerHash = hashOfFile(program);
  Cache cache;
  std::vector<Compiled> modules(compilations.size());
  std::vector<std::pair<size_t, std::string>> waiting;  // the index, and the cache's key
  std::vector<std::string> requests;
  const auto compileWaiting = [&] {
    ChildProcess compiler(program, {},
                          fmt::format(R"({{"jobs": {}, "shaders": [{}]}})", compilerJobs(),
                                      join(std::exchange(requests, {}))));
    for (const auto& [index, key] : std::exchange(waiting, {})) {
      progress.update(static_cast<double>(index) / static_cast<double>(modules.size()),
                      "compiling " + compilations[index].sources.main);
      modules[index] = resultOf(compiler, compilations[index], folder);
      cache.keep(key, modules[index]);
    }
  };
  for (size_t i = 0; i < compilations.size(); ++i) {
    std::string request = requestFor(compilations[i]);
    const std::string key = hashText(request) + compilerHash;
    if (const auto known = cache.find(key)) {
      modules[i] = *known;
      continue;
    }
    waiting.emplace_back(i, key);
    requests.push_back(std::move(request));
    // Each request holds all its sources.
    if (requests.size() == mostRequests) compileWaiting();
  }
  if (!waiting.empty()) compileWaiting();
  for (size_t i = 0; i < modules.size(); ++i) {
    for (std::string& warning : modules[i].warnings)
      warning = located(warning, compilations[i], folder);
  }
  showWarnings(modules, progress);
  return modules;
}

size_t& compilerJobs() {
  static size_t jobs = std::max(std::thread::hardware_concurrency(), 1U);
  return jobs;
}

void showWarnings(const std::vector<Compiled>& shaders, Progress& progress) {
  constexpr size_t mostShown = 20;
  std::set<std::string> seen;
  for (const Compiled& shader : shaders) {
    for (const std::string& warning : shader.warnings) {
      if (seen.insert(warning).second && seen.size() <= mostShown) progress.notice(warning);
    }
  }
  if (seen.size() > mostShown)
    progress.notice(
        fmt::format("and {} from the compiler", counted(seen.size() - mostShown, "more line")));
}

std::string withDefines(const Defines& defines) {
  std::vector<std::string> texts;
  for (const auto& [name, value] : defines) texts.push_back(fmt::format("{}={}", name, value));
  return texts.empty() ? "" : " with " + join(texts);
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

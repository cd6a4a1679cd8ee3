#include "explosion/files/vdb.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/system.hpp"
#include "base/text.hpp"

namespace pyro::explosion {
namespace {

Path vdbProgram() {
  return programFolder() / "pyrobench-vdb";
}

// Returns what it printed. Failure is the kind of error that it throws, about `file`.
template <class Failure>
std::vector<std::string> runVdbProgram(const std::vector<std::string>& arguments,
                                       const Path& file) {
  std::vector<std::string> lines;
  const ChildProcess::Exit exit = runToEnd(vdbProgram(), arguments, [&](const std::string& line) {
    lines.push_back(fmt::format("{}: {}", file.string(), validUtf8(line)));
  });
  if (exit.code == 0) return lines;
  throw Failure("{}", lines.empty()
                          ? fmt::format("{}: pyrobench-vdb {}", file.string(), exit.description)
                          : lines.back());
}

}  // namespace

void requireVdbProgram(const std::string& purpose) {
  // Without its libraries it does not get as far as refusing to be run so.
  if (pathExists(vdbProgram()) && runToEnd(vdbProgram(), {}, [](const std::string&) {}).code == 2)
    return;
  throw InputError(
      "{} needs {} and OpenVDB. In a source tree, install libopenvdb-dev, and scripts/run then "
      "builds it; beside a package, install libopenvdb10.0",
      purpose, vdbProgram().string());
}

void writeVdb(const Path& file, double cellSize, const std::vector<std::string>& names,
              const std::function<void(const Path& folder)>& writeArrays) {
  const TemporaryFolder arrays;
  writeArrays(arrays.path());
  // The library does not notice a full disk, which writeFile() does.
  const Path draft = arrays.path() / "draft.vdb";
  std::vector<std::string> arguments{"write", arrays.path(), draft, fmt::format("{}", cellSize)};
  arguments.insert(arguments.end(), names.begin(), names.end());
  runVdbProgram<WriteError>(arguments, file);
  writeFile(file, readFile(draft));
}

std::vector<std::string> readVdb(const Path& file, const Setup& setup,
                                 const std::function<void(const Path& folder)>& readArrays) {
  const auto listOf = [](Vec3 vector) { return JsonArray{vector.x, vector.y, vector.z}; };
  // Enough samples in each cell to find its mean, however fine the file is.
  const int longest = std::max({setup.grid.x, setup.grid.y, setup.grid.z});
  const Json box =
      JsonObject{{"extent", listOf(setup.scene.extent(setup.grid))},
                 {"offset", listOf(setup.scene.initial.offset)},
                 {"z_up", setup.scene.initial.zUp},
                 {"most_across", std::max(std::clamp(2 * longest, 256, 512), longest)}};
  const TemporaryFolder arrays;
  std::vector<std::string> warnings =
      runVdbProgram<InputError>({"read", file, arrays.path(), oneLine(box)}, file);
  try {
    readArrays(arrays.path());
  } catch (const InputError& error) {
    throw InputError(
        "{}", replaceAll(error.what(), arrays.path().string() + "/", file.string() + ", as "));
  }
  return warnings;
}

}  // namespace pyro::explosion

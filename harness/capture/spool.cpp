#include "capture/spool.hpp"

#include "base/error.hpp"
#include "base/system.hpp"

namespace pyro::capture {
namespace {

// It lies beside the program in a build, and under lib/ in a package.
Path layerPath() {
  constexpr const char* file = "libpyrobench-layer.so";
  const Path installed = (programFolder() / "../lib/pyrobench" / file).lexically_normal();
  for (const Path& each : {programFolder() / file, installed}) {
    if (pathExists(each)) return each;
  }
  throw DeviceError("{} is missing; it comes with pyrobench's packages", installed.string());
}

}  // namespace

Spool::Spool(const Copying& copying) {
  const Path& folder = folder_.path();
  for (const char* inner : {logsFolder, dataFolder, wholeMark}) createFolder(folder / inner);
  writeFile(folder / settingsFile,
            oneLine(JsonArray{copying.limitBytes, copying.filter, copying.skip, copying.frame}));
  const JsonObject layer{{"name", layerName},
                         {"type", "GLOBAL"},
                         {"library_path", layerPath().string()},
                         {"api_version", "1.4.0"},
                         {"implementation_version", "1"},
                         {"description", "Times and copies compute dispatches for pyrobench"}};
  writeFile(folder / "layer.json",
            oneLine(JsonObject{{"file_format_version", "1.2.0"}, {"layer", layer}}));
}

Environment Spool::environmentWith(Environment own) const {
  const auto valueOf = [&](const char* name) {
    return own.contains(name) ? own.at(name) : environmentVariable(name).value_or("");
  };
  const auto prepend = [&](const char* name, const std::string& item) {
    const std::string others = valueOf(name);
    own[name] = others.empty() ? item : item + ":" + others;
  };
  const std::string folder = std::filesystem::absolute(folder_.path()).string();
  own[spoolVariable] = folder;
  // The loader ignores VK_ADD_LAYER_PATH if VK_LAYER_PATH is set.
  prepend(valueOf("VK_LAYER_PATH").empty() ? "VK_ADD_LAYER_PATH" : "VK_LAYER_PATH", folder);
  prepend("VK_INSTANCE_LAYERS", layerName);
  return own;
}

Log Spool::read() const {
  if (!pathExists(folder_.path() / wholeMark))
    throw WriteError(
        "the program's times could not all be written to {}; free some space there, or set TMPDIR",
        folder_.path().parent_path().string());
  return readLog(folder_.path() / logsFolder);
}

std::string whyEmpty(const Log& log) {
  if (!log.devices.empty()) return "opened a Vulkan device, but finished no compute dispatch on it";
  return "opened no Vulkan device. If it does use Vulkan, the layer did not reach it: that needs a "
         "64-bit program which keeps its environment, and a Vulkan loader from 1.3.234 on";
}

}  // namespace pyro::capture

// What pyrobench and its Vulkan layer agree on. Both come from one build, so none of it is stable.
//
// pyrobench makes a folder, the spool, and names it in the program's environment. The layer finds
// its settings there. For each VkDevice it writes a log there, with one JSON object on each line:
//
//   {"device": NAME, "uuid", "process", "tick_ns"}      the first line
//   {"kernel": NUMBER, "hash", "name", "entry", ...}    before the kernel's first call
//   {"label": TEXT, "of": KERNEL}                       a debug label under which it was called
//   {"queue": NUMBER, "calls": [KERNEL, START, TICKS, ...]}
//   {"snapshot": KERNEL, "call", "parts", ...}          one dispatch with its data
//
// Code and data lie in files beside the logs, each named by a hash of its contents.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace pyro::capture {

inline constexpr const char* layerName = "VK_LAYER_PYROBENCH_capture";
inline constexpr const char* spoolVariable = "PYROBENCH_SPOOL";

// These are within the spool.
inline constexpr const char* settingsFile = "settings";
inline constexpr const char* logsFolder = "logs";
inline constexpr const char* dataFolder = "data";
// This folder exists at first. The layer removes it if it cannot write a log, since removing works
// on a full disk.
inline constexpr const char* wholeMark = "whole";

// It stands for the TICKS of a call that could not be timed.
inline constexpr int64_t untimed = -1;
// Calls under more labels than this are not named by them.
inline constexpr size_t mostLabels = 3;

// Which dispatches the layer copies, together with the data that they read and write.
struct Copying {
  uint64_t limitBytes = 0;  // of all the copies. With 0, the layer only times.
  std::string filter{};     // a regular expression for the names of the kernels
  uint64_t skip = 0;        // Nothing is copied until so many dispatches have been submitted.
  uint64_t frame = 0;       // It copies so many consecutive dispatches, in place of single ones.
};

// A kernel's name with a part of its hash, for one that has no name or shares it with another.
inline std::string withHash(const std::string& name, const std::string& hash) {
  return (name.empty() ? "kernel" : name) + "-" + hash.substr(0, 8);
}

}  // namespace pyro::capture

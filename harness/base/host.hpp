// What the kernel tells of the machine, under /proc and /sys.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "base/files.hpp"

namespace pyro {

// The folder that holds proc/ and sys/: $PYROBENCH_HOST_ROOT, or else the root.
Path hostRoot();

// The kernel's files come and go with its version, the hardware and the processes, so one that
// cannot be read has no number, or is empty.
std::optional<double> numberIn(const Path& file);
// Of a file whose lines are a key, perhaps a colon, and a value. Units are left out.
std::map<std::string, std::string> tableIn(const Path& file);
std::optional<double> numberOf(const std::map<std::string, std::string>& table,
                               const std::string& key);

struct HostMemory {
  uint64_t bytes = 0;
  bool isCgroups = false;  // the limit of a container or a job, and not the machine's
};
// What this process can still take without swapping or being killed.
HostMemory availableHostMemory(const Path& root = hostRoot());

std::string kernelRelease();

// Processor seconds that the rest of the machine has used since it started.
double processorSecondsOfOthers();

}  // namespace pyro

#include "base/host.hpp"

#include <sys/times.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <sstream>

#include "base/system.hpp"

namespace pyro {
namespace {

struct CgroupFiles {
  const char* controller;
  const char* mount;
  const char* limit;
  const char* usage;
  const char* statisticsPrefix;  // for those that include its children
};
constexpr CgroupFiles cgroupV2{"", "sys/fs/cgroup", "memory.max", "memory.current", ""};
constexpr CgroupFiles cgroupV1{"memory", "sys/fs/cgroup/memory", "memory.limit_in_bytes",
                               "memory.usage_in_bytes", "total_"};

std::optional<double> roomIn(const Path& group, const CgroupFiles& files) {
  const std::optional<double> limit = numberIn(group / files.limit);
  if (!limit) return std::nullopt;
  double used = numberIn(group / files.usage).value_or(0);
  // Cached files count as used, and are dropped when the room is needed.
  const auto statistics = tableIn(group / "memory.stat");
  for (const std::string cached : {"active_file", "inactive_file"})
    used -= numberOf(statistics, files.statisticsPrefix + cached).value_or(0);
  return std::clamp(*limit - used, 0.0, *limit);
}

// From the topmost group down to the process's own. In a container only the topmost may exist.
std::vector<Path> groupsOfProcess(const Path& root, const CgroupFiles& files) {
  std::vector<Path> groups;
  std::ifstream list(root / "proc/self/cgroup");
  std::string hierarchy;
  std::string controller;
  std::string name;
  while (std::getline(list, hierarchy, ':') && std::getline(list, controller, ':') &&
         std::getline(list, name)) {
    if (controller != files.controller) continue;
    groups.push_back(root / files.mount);
    for (const Path& part : Path(name).relative_path()) groups.push_back(groups.back() / part);
  }
  return groups;
}

std::optional<double> firstNumber(std::istream&& text) {
  double number = 0;
  return text >> number ? std::optional(number) : std::nullopt;
}

}  // namespace

Path hostRoot() {
  return environmentVariable("PYROBENCH_HOST_ROOT").value_or("/");
}

std::optional<double> numberIn(const Path& file) {
  return firstNumber(std::ifstream(file));
}

std::map<std::string, std::string> tableIn(const Path& file) {
  std::map<std::string, std::string> table;
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    const size_t keyEnd = line.find_first_of(": \t");
    if (keyEnd != std::string::npos)
      std::istringstream(line.substr(keyEnd + 1)) >> table[line.substr(0, keyEnd)];
  }
  return table;
}

std::optional<double> numberOf(const std::map<std::string, std::string>& table,
                               const std::string& key) {
  const auto entry = table.find(key);
  return entry == table.end() ? std::nullopt : firstNumber(std::istringstream(entry->second));
}

HostMemory availableHostMemory(const Path& root) {
  const std::optional<double> kib = numberOf(tableIn(root / "proc/meminfo"), "MemAvailable");
  HostMemory least{kib ? static_cast<uint64_t>(*kib) * 1024
                       : static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))};
  for (const CgroupFiles& files : {cgroupV2, cgroupV1}) {
    for (const Path& group : groupsOfProcess(root, files)) {
      const std::optional<double> room = roomIn(group, files);
      if (room && *room < static_cast<double>(least.bytes))
        least = {static_cast<uint64_t>(*room), true};
    }
  }
  return least;
}

std::string kernelRelease() {
  std::string release;
  std::ifstream(hostRoot() / "proc/sys/kernel/osrelease") >> release;
  return release;
}

double processorSecondsOfOthers() {
  std::ifstream line(hostRoot() / "proc/stat");
  if (!line.ignore(3)) return 0;
  double ticks = 0;
  // user, nice, system, idle, iowait, irq, softirq, steal
  for (const bool busy : {true, true, true, false, false, true, true, true}) {
    double column = 0;
    line >> column;
    if (busy) ticks += column;
  }
  // The programs that this one has run and waited for count as its own.
  tms own{};
  times(&own);
  ticks -= static_cast<double>(own.tms_cutime + own.tms_cstime);
  return ticks / static_cast<double>(sysconf(_SC_CLK_TCK)) -
         static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

}  // namespace pyro

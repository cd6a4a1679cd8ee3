#include "gpu/sensors/rocm_jobs.hpp"

#include <fmt/core.h>

#include "base/host.hpp"

namespace pyro::gpu {
namespace {

constexpr const char* kfdFolder = "sys/class/kfd/kfd";

}  // namespace

bool listsRocmJobs(const Path& root) {
  return isFolder(root / kfdFolder / "proc");
}

std::set<std::string> rocmJobsOn(const Path& root, const std::string& pciAddress) {
  const Path kfd = root / kfdFolder;
  std::set<double> ids;
  for (const Path& node : foldersIn(kfd / "topology/nodes")) {
    const auto properties = tableIn(node / "properties");
    const auto domain = static_cast<unsigned>(numberOf(properties, "domain").value_or(0));
    const auto place = static_cast<unsigned>(numberOf(properties, "location_id").value_or(0));
    // The last three bits are the function, or the part of a card that is split into several.
    if (pciAddress.starts_with(
            fmt::format("{:04x}:{:02x}:{:02x}.", domain, place >> 8U, place >> 3U & 31U)))
      ids.insert(numberIn(node / "gpu_id").value_or(0));
  }
  std::set<std::string> jobs;
  for (const Path& process : foldersIn(kfd / "proc")) {
    for (const Path& queue : foldersIn(process / "queues")) {
      if (ids.contains(numberIn(queue / "gpuid").value_or(-1))) jobs.insert(process.filename());
    }
  }
  return jobs;
}

}  // namespace pyro::gpu

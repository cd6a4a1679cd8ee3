#include "trace/faults.hpp"

#include <fmt/core.h>

#include "trace/lanes.hpp"
#include "trace/shared_memory.hpp"

namespace pyro::trace {
namespace {

// The shader cannot know what an address leads to, so the host checks the traced ones.
std::set<uint32_t> strayAddressesIn(const Recording& recording,
                                    const std::vector<shader::Site>& sites,
                                    const gpu::Device& device) {
  const std::map<uint64_t, uint64_t> buffers = device.addressedBuffers();
  std::set<uint32_t> stray;
  for (const GroupTrace& group : recording.traces) {
    for (const ThreadTrace& thread : group.threads) {
      for (const shader::log::Event& event : thread.events) {
        const shader::Site& site = sites[siteOf(event)];
        if (site.kind != shader::Site::Kind::address) continue;
        const auto after = buffers.upper_bound(addressOf(event));
        if (after == buffers.begin() ||
            addressOf(event) - std::prev(after)->first + site.bytes > std::prev(after)->second)
          stray.insert(siteOf(event));
      }
    }
  }
  return stray;
}

std::string accessOf(const shader::Site& site) {
  using enum shader::Site::Kind;
  const char* unnamed = site.kind == shared  ? "shared memory"
                        : site.kind == texel ? "an image"
                        : site.kind == index ? "an array"
                                             : "a buffer";
  return fmt::format("{} {}",
                     !site.writes ? "reads"
                     : site.reads ? "updates"
                                  : "writes",
                     site.name.empty() ? unnamed : site.name);
}

}  // namespace

std::vector<Fault> faultsIn(const Recording& recording, const Subject& subject,
                            const gpu::Device& device) {
  using enum shader::FaultKind;
  const std::vector<shader::Site>& sites = subject.shader.sites;
  std::vector<Fault> faults;
  std::set<uint32_t> outside = strayAddressesIn(recording, sites, device);
  outside.insert(recording.outOfBounds.begin(), recording.outOfBounds.end());
  for (const uint32_t site : outside)
    faults.push_back(
        {"", sites[site].place, outOfBounds, accessOf(sites[site]) + " out of bounds"});

  const uint32_t stated = subject.dispatch.subgroupSize;
  const uint32_t subgroupSize =
      stated != 0 ? stated : static_cast<uint32_t>(std::max(device.info().subgroupSize, 1));
  SharedFaults inShared;
  for (const GroupTrace& group : recording.traces)
    inShared.merge(sharedFaultsIn(group, subject.shader, subgroupSize));
  for (const auto& [key, otherSite] : inShared) {
    const auto& [site, kind] = key;
    const shader::Place& place = sites[site].place;
    const shader::Place& other = sites[otherSite].place;
    // What lies beyond an array was never written, and saying so adds nothing.
    if (kind == uninitialized && (outside.contains(site) || recording.mayBeCutShort)) continue;
    faults.push_back(
        {"", place, kind,
         accessOf(sites[site]) +
             (kind == uninitialized
                  ? " where nothing has written it"
                  : fmt::format(
                        " while another thread writes it at {}:{}, with no barrier between them",
                        other.file, other.line))});
  }
  std::erase_if(faults, [&](const Fault& each) {
    return std::ranges::count(subject.dispatch.allowedFaults, each.kind) > 0;
  });
  return faults;
}

}  // namespace pyro::trace

#include "gpu/sensors/drm_clients.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/host.hpp"
#include "gpu/sensors/rocm_jobs.hpp"

namespace pyro::gpu {
namespace {

// Those that run shaders, as amdgpu, i915 and xe name them. Copies and video take little from them.
const std::vector<std::string> shaderEngines{"gfx", "compute", "render", "rcs", "ccs"};

}  // namespace

std::map<std::string, DrmClients::Client> DrmClients::clientsOf(const Path& process) const {
  namespace fs = std::filesystem;
  std::map<std::string, Client> clients;
  bool hasKfdOpen = false;
  // A process may be another user's, or end meanwhile.
  std::error_code ignored;
  for (fs::directory_iterator link(process / "fd", ignored); link != fs::directory_iterator();
       link.increment(ignored)) {
    const Path target = fs::read_symlink(*link, ignored);
    hasKfdOpen = hasKfdOpen || target == "/dev/kfd";
    if (target.parent_path() != "/dev/dri") continue;
    const Path file = process / "fdinfo" / link->path().filename();
    auto info = tableIn(file);
    if (info["drm-pdev"] == pciAddress_ && info.contains("drm-client-id"))
      clients[info["drm-client-id"]] = {process, file};
  }
  // A ROCm job opens every card, so its queues tell more where the kernel lists them.
  for (auto& [id, client] : clients) client.mayRunRocm = hasKfdOpen && !listsRocmJobs(root_);
  return clients;
}

void DrmClients::find() {
  others_.clear();
  for (const Path& process : foldersIn(root_ / "proc")) {
    if (process.filename().string().find_first_not_of("0123456789") == std::string::npos)
      others_.merge(clientsOf(process));
  }
  rocmJobs_ = rocmJobsOn(root_, pciAddress_);
  own_ = clientsOf(root_ / "proc/self");
  std::erase_if(others_, [&](const auto& client) { return own_.contains(client.first); });
}

void DrmClients::Sample::add(const std::string& id, const Info& info, bool isOwn) {
  for (const std::string& engine : shaderEngines) {
    const auto nanoseconds = numberOf(info, "drm-engine-" + engine);
    const auto clock = nanoseconds ? 1e9 * seconds : numberOf(info, "drm-total-cycles-" + engine);
    if (!clock) continue;
    clocks[engine] = *clock;
    if (!isOwn)
      busy[{id, engine}] = nanoseconds.value_or(numberOf(info, "drm-cycles-" + engine).value_or(0));
  }
}

std::optional<int> DrmClients::Sample::percentSince(const Sample& before) const {
  if (clocks.empty() || seconds <= before.seconds) return std::nullopt;
  double share = 0;
  for (const auto& [user, total] : busy) {
    const std::string& engine = user.second;
    // amdgpu lists an engine only once it has been used.
    const double elapsed = before.clocks.contains(engine)
                               ? clocks.at(engine) - before.clocks.at(engine)
                               : 1e9 * (seconds - before.seconds);
    const double earlier = before.busy.contains(user) ? before.busy.at(user) : 0;
    // A counter may step back for a while.
    if (elapsed > 0) share += std::max(total - earlier, 0.0) / elapsed;
  }
  return static_cast<int>(std::lround(100 * std::min(share, 1.0)));
}

std::optional<DrmClients::Others> DrmClients::read(double nowSeconds) {
  if (own_.empty()) return std::nullopt;
  Sample sample{nowSeconds};
  for (const auto& [id, client] : own_) sample.add(id, tableIn(client.file), true);
  std::set<std::string> processes = rocmJobs_;
  bool isUseKnown = rocmJobs_.empty();
  for (const auto& [id, client] : others_) {
    Info info = tableIn(client.file);
    if (info["drm-client-id"] != id) continue;
    processes.insert(client.process.filename());
    isUseKnown = isUseKnown && !client.mayRunRocm;
    sample.add(id, info, false);
  }
  samples_.push_back(sample);
  while (samples_.size() > 1 && samples_[1].seconds <= nowSeconds - 1) samples_.pop_front();
  return Others{static_cast<int>(processes.size()),
                isUseKnown ? sample.percentSince(samples_.front()) : std::nullopt};
}

}  // namespace pyro::gpu

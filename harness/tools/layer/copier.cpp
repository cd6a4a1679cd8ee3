#include "layer/copier.hpp"

#include "layer/device.hpp"
#include "layer/snapshot.hpp"

namespace pyro::layer {

// The kernels get their final names only when the program has ended, so this errs towards yes.
bool Copier::matches(const Call& call, bool hasLabels, History& history) const {
  const Kernel& kernel = *call.kernel;
  // Another command buffer, or the queue, may yet give it a label.
  if (kernel.name.empty() && !call.label && hasLabels) return true;
  const auto [known, isNew] = history.matches.try_emplace(call.label);
  if (!isNew) return known->second;
  const std::string name = kernel.name.empty() && call.label ? *call.label : kernel.name;
  for (const std::string& each :
       {name, kernel.shader.entry, capture::withHash(name, kernel.hash),
        capture::withHash(kernel.shader.entry, kernel.hash), capture::withHash("", kernel.hash)})
    known->second = known->second || std::regex_search(each, filter_);
  return known->second;
}

bool Copier::wants(History& history, const Call& call, uint64_t groups,
                   const Recording& recording) const {
  // A command buffer that is recorded now may still be submitted once copying has begun.
  if (!hasBegun()) {
    constexpr uint64_t mostEarlyCopies = 16;
    const auto isOfKernel = [&](const auto& each) {
      return recording.calls[each.first].kernel == call.kernel;
    };
    return (recording.flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT) == 0 &&
           std::ranges::none_of(recording.snapshots, isOfKernel) &&
           ++history.earlyCopies <= mostEarlyCopies;
  }
  const bool isLater =
      ++history.calls >= laterTurn && !history.hasLaterCopy && groups >= history.mostGroups;
  if (groups == 0 || (!isLater && groups <= 2 * history.mostGroups)) return false;
  history.hasLaterCopy = history.hasLaterCopy || isLater;
  history.mostGroups = groups;
  return true;
}

std::shared_ptr<Snapshot> Copier::snapshotFor(const CommandBuffer& commands, const Call& call,
                                              const Launch& launch) {
  Device& device = commands.device;
  const bool hasLabels = !settings_.filter.empty() && device.kernels.hasLabels();
  std::unique_lock lock(mutex_);
  History& history = histories_[call.kernel];
  const bool isFirst = takesFrame() || history.mostGroups == 0;
  if (takesFrame()) {
    if (callsInFrame_ == settings_.frame ||
        (callsInFrame_ == 0 && !(hasBegun() && matches(call, false, history))))
      return nullptr;
    ++callsInFrame_;
  } else if (!matches(call, hasLabels, history) ||
             !wants(history, call, uint64_t{launch.groups[0]} * launch.groups[1] * launch.groups[2],
                    *commands.recording)) {
    return nullptr;
  }
  lock.unlock();
  // A second copy of one kernel must leave room for the first copies of others.
  const uint64_t used = heldBytes + (isFirst ? 0 : device.spool.storedBytes());
  const uint64_t limit = settings_.limitBytes / (isFirst ? 1 : 2);
  return std::make_shared<Snapshot>(device, *call.kernel, commands.state, launch,
                                    limit - std::min(used, limit));
}

void Copier::takeAnother(const Kernel& kernel) {
  const std::scoped_lock lock(mutex_);
  histories_[&kernel].mostGroups = 0;
  if (takesFrame()) --callsInFrame_;
}

}  // namespace pyro::layer

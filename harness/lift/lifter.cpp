#include "lift/lifter.hpp"

#include <cstring>

#include "base/error.hpp"

namespace pyro::lift {
namespace {

// The words of 4 bytes that a call has changed.
size_t changedWordsOf(const capture::Snapshot& snapshot, const Path& data) {
  size_t count = 0;
  for (const Json& part : memberOf(snapshot.line, "parts")) {
    if (!part.contains("after") || part["after"] == part["before"]) continue;
    const std::string before = readFile(data / part["before"].get<std::string>());
    const std::string after = readFile(data / part["after"].get<std::string>());
    for (size_t at = 0; at + 4 <= before.size(); at += 4)
      count += std::memcmp(&before[at], &after[at], 4) != 0 ? 1U : 0U;
  }
  return count;
}

// Of a kernel's snapshots, those with the most groups are tried first. A check can only see what a
// call changes, so that counts next, and then being late.
using Merit = std::tuple<double, size_t, std::optional<size_t>>;

Merit meritOf(const capture::Snapshot& snapshot, const Path& data) {
  double groups = 0;
  if (const Json& sides = memberOf(snapshot.line, "groups"); sides.is_array())
    groups = sides[0].get<double>() * sides[1].get<double>() * sides[2].get<double>();
  return {groups, changedWordsOf(snapshot, data), snapshot.call};
}

}  // namespace

std::vector<size_t> chooseKernels(const capture::Log& log, const std::string& filter,
                                  std::optional<int> count) {
  const Filter matches = parseFilter(filter);
  const double totalMs = log.totalMs();
  std::vector<size_t> chosen;
  double chosenMs = 0;
  for (const size_t place : log.byTime()) {
    const capture::Kernel& kernel = log.kernels[place];
    const bool isHeavy = kernel.totalMs >= 0.01 * totalMs || chosenMs < 0.95 * totalMs;
    if (count ? std::ssize(chosen) == *count : filter.empty() && !isHeavy) break;
    if (matches(kernel.name)) chosen.push_back(place);
    chosenMs += kernel.totalMs;
  }
  return chosen;
}

gpu::DeviceInfo Lifter::deviceOf(const capture::Snapshot& snapshot) const {
  const capture::LoggedDevice& used = log_.devices[log_.calls[snapshot.call.value_or(0)].device];
  if (devices_.empty()) devices_ = gpu::listDevices();
  gpu::DeviceOptions options = options_;
  if (options.selector.empty()) options.selector = used.uuid.empty() ? used.name : used.uuid;
  return gpu::chooseDevice(devices_, options);
}

Lifter::Attempt Lifter::attempt(const std::string& name, const Snapshots& snapshots) const {
  Attempt made;
  try {
    std::vector<Dispatch> dispatches;
    for (const capture::Snapshot* each : snapshots)
      dispatches.push_back(dispatchOf(*each, log_.kernels[each->kernel], data_));
    const Memory memory = memoryOf(dispatches);
    for (const Start start : {Start::probed, Start::zeros, Start::asFound}) {
      if (start == Start::zeros && !made.draft->isProbed()) continue;
      if (start == Start::asFound && !made.draft->hasCleared()) break;
      made.draft = std::make_unique<Draft>(name, dispatches, memory, start, progress_);
      made.replay = replay(*made.draft, options_, deviceOf(*snapshots.front()));
      if (made.replay.check != CheckVerdict::fail) break;
    }
  } catch (const InputError& error) {
    return {{.reason = error.what()}};
  } catch (const DeviceError& error) {
    return {{.reason = std::string("it cannot be replayed: ") + error.what()}};
  }
  return made;
}

Replay Lifter::liftKernel(size_t kernel, const Path& folder) const {
  std::multimap<Merit, const capture::Snapshot*, std::greater<>> ranked;
  for (const capture::Snapshot& each : log_.snapshots) {
    if (each.kernel == kernel) ranked.emplace(meritOf(each, data_), &each);
  }
  constexpr size_t mostAttempts = 4;
  Snapshots candidates;
  for (const auto& [merit, snapshot] : ranked) {
    if (candidates.size() < mostAttempts) candidates.push_back(snapshot);
  }
  Attempt best{{.reason = "none of its calls was copied; --skip may be too large, or --filter may "
                          "match only its joined labels"}};
  for (const capture::Snapshot* each : candidates) {
    Attempt made = attempt(log_.kernels[kernel].name, {each});
    if (each == candidates.front() || made.replay.check == CheckVerdict::pass ||
        (made.replay.check == CheckVerdict::unchecked && best.replay.check == CheckVerdict::fail))
      best = std::move(made);
    if (best.replay.check == CheckVerdict::pass) break;
  }
  if (best.replay.check != CheckVerdict::fail) best.draft->copyTo(folder);
  return best.replay;
}

Replay Lifter::liftFrame(const Path& folder) const {
  if (log_.snapshots.empty())
    return {.reason = "no dispatch that --filter matches was recorded after those of --skip"};
  // Each process has copied a frame of its own.
  Snapshots frame;
  const auto deviceOfCall = [&](const capture::Snapshot& each) {
    return log_.calls[each.call.value_or(0)].device;
  };
  for (const capture::Snapshot& each : log_.snapshots) {
    if (deviceOfCall(each) != deviceOfCall(log_.snapshots.front())) break;
    if (each.line.contains("refusal"))
      return {.reason = fmt::format("it has {}, and {}", log_.kernels[each.kernel].name,
                                    each.line["refusal"].get<std::string>())};
    if (!frame.empty() && each.call != frame.back()->call.value_or(0) + 1)
      return {.reason = "its dispatches did not run one after the other"};
    frame.push_back(&each);
  }
  const Attempt made = attempt(folder.filename().string(), frame);
  if (made.replay.check != CheckVerdict::fail) made.draft->copyTo(folder);
  return made.replay;
}

}  // namespace pyro::lift

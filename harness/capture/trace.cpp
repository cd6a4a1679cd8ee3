#include "capture/trace.hpp"

#include <fmt/format.h>

#include <map>
#include <set>
#include <span>

namespace pyro::capture {
namespace {

std::string nameEvent(const char* kind, uint32_t device, uint32_t queue, const std::string& name) {
  return oneLine(JsonObject{{"name", kind},
                            {"ph", "M"},
                            {"pid", device + 1},
                            {"tid", queue + 1},
                            {"args", JsonObject{{"name", name}}}});
}

}  // namespace

// It is written as text, because a million JSON objects would take a gigabyte.
std::string traceOf(const Log& log) {
  const auto calls = std::span(log.calls).first(std::min(log.calls.size(), mostTracedCalls));
  // All the processes on one GPU read the same clock.
  std::map<std::string, uint64_t> firstTicks;
  std::set<std::pair<uint32_t, uint32_t>> tracks;
  for (const Call& call : calls) {
    if (!call.ms) continue;
    uint64_t& first =
        firstTicks.try_emplace(log.devices[call.device].name, UINT64_MAX).first->second;
    first = std::min(first, call.startTick);
    tracks.emplace(call.device, call.queue);
  }
  std::string events;
  for (const auto& [place, queue] : tracks) {
    const LoggedDevice& device = log.devices[place];
    events += fmt::format("{},\n{},\n",
                          nameEvent("process_name", place, queue,
                                    fmt::format("{}, process {}", device.name, device.process)),
                          nameEvent("thread_name", place, queue, fmt::format("queue {}", queue)));
  }
  std::vector<std::string> names;
  names.reserve(log.kernels.size());
  for (const Kernel& kernel : log.kernels) names.push_back(oneLine(kernel.name));
  for (const Call& call : calls) {
    if (!call.ms) continue;
    const LoggedDevice& device = log.devices[call.device];
    const auto ticks = static_cast<double>(call.startTick - firstTicks.at(device.name));
    events += fmt::format(R"({{"name":{},"ph":"X","pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f}}},)"
                          "\n",
                          names[call.kernel], call.device + 1, call.queue + 1,
                          ticks * device.nsPerTick / 1e3, *call.ms * 1e3);
  }
  return fmt::format("{{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n{}]}}\n",
                     events.substr(0, events.rfind(',')));
}

}  // namespace pyro::capture

#include "gpu/telemetry.hpp"

#include <array>
#include <cstdint>
#include <set>

#include "base/system.hpp"

namespace pyro::gpu {
namespace {

// Calls an NVML function. False if it is missing or fails.
template <class... Args>
bool nvml(const char* name, Args... args) {
  const auto function = reinterpret_cast<int (*)(Args...)>(findFunction("libnvidia-ml.so.1", name));
  return function && function(args...) == 0;
}

template <class... Args>
std::optional<int> counter(const char* name, Args... args) {
  unsigned value = 0;
  return nvml(name, args..., &value) ? std::optional<int>(value) : std::nullopt;
}

std::vector<std::string> throttling(void* card) {
  // Idling and clocks that the owner has set are left out: they do not disturb a measurement.
  constexpr std::array<std::pair<uint64_t, const char*>, 5> causes{{{0x04, "power cap"},
                                                                    {0x08, "hardware slowdown"},
                                                                    {0x20, "thermal cap"},
                                                                    {0x40, "thermal slowdown"},
                                                                    {0x80, "power brake"}}};
  uint64_t reasons = 0;
  nvml("nvmlDeviceGetCurrentClocksThrottleReasons", card, &reasons);
  std::vector<std::string> names;
  for (const auto& [bit, name] : causes) {
    if (reasons & bit) names.emplace_back(name);
  }
  return names;
}

std::optional<int> otherProcesses(void* card) {
  struct ProcessInfo {
    unsigned id;
    uint64_t memoryBytes;
    unsigned gpuInstance;
    unsigned computeInstance;
  };
  std::set<unsigned> ids;
  for (const char* list :
       {"nvmlDeviceGetComputeRunningProcesses_v3", "nvmlDeviceGetGraphicsRunningProcesses_v3"}) {
    std::array<ProcessInfo, 256> processes{};
    auto count = static_cast<unsigned>(processes.size());
    if (!nvml(list, card, &count, processes.data())) return std::nullopt;
    for (unsigned i = 0; i < count; ++i) ids.insert(processes[i].id);
  }
  // One is this process. In a container the ids are the host's, so it cannot be picked out.
  return ids.empty() ? 0 : static_cast<int>(ids.size()) - 1;
}

}  // namespace

Sensors::Sensors(const std::string& uuid) {
  const std::string name = "GPU-" + uuid;
  if (!nvml("nvmlInit_v2") || !nvml("nvmlDeviceGetHandleByUUID", name.c_str(), &card_))
    card_ = nullptr;
}

std::optional<SensorReading> Sensors::read() const {
  if (!card_) return std::nullopt;
  constexpr int shaderClock = 1;
  constexpr int memoryClock = 2;
  constexpr int dieSensor = 0;
  const std::optional<int> milliwatts = counter("nvmlDeviceGetPowerUsage", card_);
  return SensorReading{.clockMhz = counter("nvmlDeviceGetClockInfo", card_, shaderClock),
                       .memoryClockMhz = counter("nvmlDeviceGetClockInfo", card_, memoryClock),
                       .temperatureC = counter("nvmlDeviceGetTemperature", card_, dieSensor),
                       .powerW = milliwatts ? std::optional(*milliwatts / 1000.0) : std::nullopt,
                       .throttling = throttling(card_),
                       .otherProcesses = otherProcesses(card_)};
}

}  // namespace pyro::gpu

// NVIDIA's cards, through NVML, which is loaded at run time.

#include "gpu/sensors/sensors.hpp"

#include <array>
#include <cstdint>
#include <map>
#include <set>

#include "base/system.hpp"

namespace pyro::gpu {
namespace {

// Calls an NVML function. Its status, which is 0 for success, or nothing if it is missing.
template <class... Args>
std::optional<int> statusOf(const char* name, Args... args) {
  const auto function = reinterpret_cast<int (*)(Args...)>(findFunction("libnvidia-ml.so.1", name));
  return function ? std::optional(function(args...)) : std::nullopt;
}

template <class... Args>
bool nvml(const char* name, Args... args) {
  return statusOf(name, args...) == 0;
}

template <class... Args>
std::optional<int> counter(const char* name, Args... args) {
  unsigned value = 0;
  return nvml(name, args..., &value) ? std::optional<int>(value) : std::nullopt;
}

std::vector<Throttle> throttling(void* card) {
  // Idling and clocks that the owner has set are left out: they do not disturb a measurement.
  using enum Throttle;
  constexpr std::array<std::pair<uint64_t, Throttle>, 5> causes{{{0x04, powerCap},
                                                                 {0x08, hardwareSlowdown},
                                                                 {0x20, thermalCap},
                                                                 {0x40, thermalSlowdown},
                                                                 {0x80, powerBrake}}};
  uint64_t reasons = 0;
  nvml("nvmlDeviceGetCurrentClocksThrottleReasons", card, &reasons);
  std::vector<Throttle> found;
  for (const auto& [bit, cause] : causes) {
    if (reasons & bit) found.push_back(cause);
  }
  return found;
}

// The processes that have the card open, this one included.
std::optional<std::set<unsigned>> usersOf(void* card) {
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
  return ids;
}

std::optional<int> percentOfOthers(void* card, const std::set<unsigned>& users) {
  struct Usage {
    unsigned id;
    uint64_t microseconds;
    unsigned shaderPercent;
    std::array<unsigned, 3> memoryAndVideoPercent;
  };
  using namespace std::chrono;
  const auto since = (system_clock::now() - 1s).time_since_epoch();
  std::vector<Usage> samples(1024);
  auto count = static_cast<unsigned>(samples.size());
  const std::optional<int> status =
      statusOf("nvmlDeviceGetProcessUtilization", card, samples.data(), &count,
               static_cast<uint64_t>(duration_cast<microseconds>(since).count()));
  constexpr int nothingRan = 6;
  if (status == nothingRan) return 0;
  if (status != 0) return std::nullopt;

  std::map<unsigned, unsigned> percents;
  for (unsigned i = 0; i < count; ++i) {
    const Usage& sample = samples.at(i);
    if (users.contains(sample.id) && sample.id != processId())
      percents[sample.id] = std::max(percents[sample.id], sample.shaderPercent);
  }
  unsigned sum = 0;
  unsigned busiest = 0;
  for (const auto& [id, percent] : percents) {
    sum += percent;
    busiest = std::max(busiest, percent);
  }
  // In a container the ids are the host's, and the busiest is taken to be this process.
  return static_cast<int>(users.contains(processId()) ? sum : sum - busiest);
}

class NvmlSensors : public Sensors {
 public:
  explicit NvmlSensors(void* card) : card_(card) {}

  SensorReading read() override {
    constexpr int shaderClock = 1;
    constexpr int memoryClock = 2;
    constexpr int dieSensor = 0;
    const std::optional<int> milliwatts = counter("nvmlDeviceGetPowerUsage", card_);
    SensorReading reading{.clockMhz = counter("nvmlDeviceGetClockInfo", card_, shaderClock),
                          .memoryClockMhz = counter("nvmlDeviceGetClockInfo", card_, memoryClock),
                          .temperatureC = counter("nvmlDeviceGetTemperature", card_, dieSensor),
                          .powerW = milliwatts ? std::optional(*milliwatts / 1000.0) : std::nullopt,
                          .throttling = throttling(card_)};
    if (const auto users = usersOf(card_)) {
      reading.otherProcesses = std::max(static_cast<int>(users->size()) - 1, 0);
      reading.othersPercent = users->size() > 1 ? percentOfOthers(card_, *users) : 0;
    }
    return reading;
  }

 private:
  void* card_;
};

}  // namespace

std::unique_ptr<Sensors> nvmlSensors(const std::string& uuid) {
  const std::string name = "GPU-" + uuid;
  void* card = nullptr;
  if (!nvml("nvmlInit_v2") || !nvml("nvmlDeviceGetHandleByUUID", name.c_str(), &card))
    return nullptr;
  return std::make_unique<NvmlSensors>(card);
}

}  // namespace pyro::gpu

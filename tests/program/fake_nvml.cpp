// Stands in for NVML. FAKE_NVML_BUSY_READINGS says for how many readings of each process the card
// has another user. FAKE_NVML_SHADER_DROP and FAKE_NVML_MEMORY_DROP lower every second reading of
// that clock, which is the one after a timing, by so many MHz. FAKE_NVML_RIVAL_PERCENT is what the
// other user takes; without it the card does not say. FAKE_NVML_THROTTLING holds the bits of its
// reasons.

#include <array>
#include <cstdint>
#include <cstdlib>

namespace {

struct ProcessInfo {
  unsigned id;
  uint64_t memoryBytes;
  unsigned gpuInstance;
  unsigned computeInstance;
};

struct ProcessUsage {
  unsigned id;
  uint64_t microseconds;
  std::array<unsigned, 4> percents;
};

int answer(unsigned* target, unsigned value) {
  *target = value;
  return 0;
}

long setting(const char* name) {
  const char* text = std::getenv(name);
  return text ? std::strtol(text, nullptr, 10) : 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVML's.
extern "C" {

int nvmlInit_v2() {
  return 0;
}

int nvmlDeviceGetHandleByUUID(const char* /*uuid*/, void** card) {
  static int theCard = 0;
  *card = &theCard;
  return 0;
}

int nvmlDeviceGetClockInfo(void* /*card*/, int clock, unsigned* megahertz) {
  static std::array<long, 2> readings{};
  const bool shader = clock == 1;
  const long drop = setting(shader ? "FAKE_NVML_SHADER_DROP" : "FAKE_NVML_MEMORY_DROP");
  const long lowered = readings[shader ? 0 : 1]++ % 2 * drop;
  return answer(megahertz, static_cast<unsigned>((shader ? 1500 : 2500) - lowered));
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* /*card*/, uint64_t* reasons) {
  *reasons = static_cast<uint64_t>(setting("FAKE_NVML_THROTTLING"));
  return 0;
}

int nvmlDeviceGetProcessUtilization(void* /*card*/, ProcessUsage* samples, unsigned* count,
                                    uint64_t since) {
  constexpr int notSupported = 3;
  if (!std::getenv("FAKE_NVML_RIVAL_PERCENT")) return notSupported;
  samples[0] = {1, since, {50}};
  samples[1] = {2, since, {static_cast<unsigned>(setting("FAKE_NVML_RIVAL_PERCENT"))}};
  return answer(count, 2);
}

int nvmlDeviceGetPowerUsage(void* /*card*/, unsigned* milliwatts) {
  return answer(milliwatts, 250'500);
}

int nvmlDeviceGetGraphicsRunningProcesses_v3(void* /*card*/, unsigned* count,
                                             ProcessInfo* processes) {
  processes[0].id = 1;
  return answer(count, 1);
}

int nvmlDeviceGetComputeRunningProcesses_v3(void* /*card*/, unsigned* count,
                                            ProcessInfo* processes) {
  static long readings = 0;
  processes[0].id = 2;
  return answer(count, readings++ < setting("FAKE_NVML_BUSY_READINGS") ? 1 : 0);
}
}
// NOLINTEND(readability-identifier-naming)

// Stands in for NVML. FAKE_NVML_BUSY_READINGS says for how many readings of each process the card
// has another user. FAKE_NVML_SHADER_DROP and FAKE_NVML_MEMORY_DROP lower every second reading of
// that clock, which is the one after a timing, by so many MHz.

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

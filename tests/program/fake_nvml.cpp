// Stands in for NVML. FAKE_NVML_BUSY_READINGS says for how many readings of each process the card
// has another user.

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
  return answer(megahertz, clock == 1 ? 1500 : 2500);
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
  const char* busy = std::getenv("FAKE_NVML_BUSY_READINGS");
  processes[0].id = 2;
  return answer(count, busy && readings++ < std::strtol(busy, nullptr, 10) ? 1 : 0);
}
}
// NOLINTEND(readability-identifier-naming)

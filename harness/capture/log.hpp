// What the layer has logged of one run of a program, over all its processes and devices.
#pragma once

#include "base/files.hpp"
#include "base/json.hpp"

namespace pyro::capture {

// One VkDevice of one process.
struct LoggedDevice {
  std::string name;
  std::string uuid;  // It is empty in a program for Vulkan 1.0.
  int process = 0;
  double nsPerTick = 1;
};

// A compute shader with its specialization constants.
struct Kernel {
  std::string name;  // No other kernel has it.
  std::string hash;
  std::string entry;
  size_t calls = 0;
  std::vector<double> timesMs{};  // of the calls that were timed
  double totalMs = 0;
};

struct Call {
  uint32_t kernel;
  uint32_t device;
  uint32_t queue;
  uint64_t startTick;
  std::optional<double> ms;
};

// A call whose data was copied, or was to be.
struct Snapshot {
  size_t kernel;
  std::optional<size_t> call;
  Json line;  // as protocol.hpp describes it
};

struct Log {
  std::vector<LoggedDevice> devices;
  std::vector<Kernel> kernels;  // those that were called, in the order of their first calls
  std::vector<Call> calls;      // device by device, in the order in which they finished
  std::vector<Snapshot> snapshots;

  double totalMs() const;
  size_t untimedCalls() const;
  // The places of the kernels, from the one that took the most time to the one that took the least.
  std::vector<size_t> byTime() const;
};

Log readLog(const Path& folder);

}  // namespace pyro::capture

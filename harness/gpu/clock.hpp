#pragma once

#include "frame/commands.hpp"
#include "gpu/memory.hpp"

namespace pyro::gpu {

class Stream;

// A GPU lowers its clock while it idles, and may need a second of load to raise it again. Vulkan
// does not show the clock, so this infers it from the time of a short kernel.
class ClockKeeper {
 public:
  // Takes the pace to keep. A device that has just been opened is at its full clock.
  explicit ClockKeeper(Device& device);

  // Loads the device until it is as fast as it has been, or plainly will not be.
  void wake();

 private:
  double probeMs(int repeats);

  Stream& stream_;
  Arena arena_;
  frame::Dispatch probe_;
  double fastestMs_ = 0;
  double patienceSeconds_ = 3;
};

}  // namespace pyro::gpu

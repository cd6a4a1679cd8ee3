// pyrobench's side of the folder that protocol.hpp describes.
#pragma once

#include "base/command.hpp"
#include "capture/log.hpp"
#include "capture/protocol.hpp"

namespace pyro::capture {

// It serves one run of one program, and is removed with this.
class Spool {
 public:
  explicit Spool(const Copying& copying = {});

  // `own`, with the variables that make the Vulkan loader take the layer.
  Environment environmentWith(Environment own) const;
  // Once the program has ended. Fails if the layer could not write all of it.
  Log read() const;
  Path dataPath() const { return folder_.path() / dataFolder; }

 private:
  TemporaryFolder folder_;
};

// Why a log has no calls, as a clause about the program.
std::string whyEmpty(const Log& log);

}  // namespace pyro::capture

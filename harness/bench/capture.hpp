#pragma once

#include "bench/workbench.hpp"

namespace pyro::bench {

// Simulates the case from step 0 with its own settings, and assesses its accuracy. With a folder,
// it writes the frames and fields there.
Capture captureCase(Workbench& workbench, const Case& subject, const CaptureSettings& settings,
                    const std::optional<Path>& folder);

}  // namespace pyro::bench

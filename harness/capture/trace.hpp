#pragma once

#include "capture/log.hpp"

namespace pyro::capture {

// A trace has only the first so many calls, since a viewer could not open more.
inline constexpr size_t mostTracedCalls = 1'000'000;

// In the Trace Event Format, which Perfetto reads. Each queue of each device is a track.
std::string traceOf(const Log& log);

}  // namespace pyro::capture

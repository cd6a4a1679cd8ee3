#pragma once

#include "record/run.hpp"

namespace pyro {

// Google Benchmark's format, in microseconds. A case without a time has no row, because a time of
// 0 would read as a speed-up.
Json benchmarkDocument(const Run& run);

// The Trace Event format, which Perfetto opens: a track a case.
Json traceDocument(const Run& run);

// Writes every file that follows from the run's header and journal.
void writeReports(const Run& run);

}  // namespace pyro

// The explosion's metrics, each declared beside the way to measure it.
#pragma once

#include "explosion/cases/reference_step.hpp"
#include "record/run.hpp"

namespace pyro::explosion {

// A case that has made one frame from the common state.
struct AssessedFrame {
  World& world;
  Picture picture;
  Norms norms;  // of its solve
  // Each is null if it does not fit the device.
  const ReferenceStep* reference;
  ExactProjection* projection;
};

// A case at a capture step of its run from step 0.
struct CapturedStep {
  const World& world;
  FieldTotals totals;
  FieldTotals dropped;  // up to this step
  std::optional<double> sootDrift;
};

std::vector<Metric> caseMetrics();
std::vector<Metric> stepMetrics();
// It leaves the world's right-hand side overwritten.
void measureCase(const AssessedFrame& frame, MetricValues& values);
MetricValues measureStep(const CapturedStep& step);

}  // namespace pyro::explosion

#pragma once

#include "record/run.hpp"

namespace pyro {

// The data of the report's sections, for the scripts under assets/.

// `nights` are the runs of one scenario on one GPU model, in order of time.
Json trendData(const std::vector<const Run*>& nights, double thresholdPercent);

// The times of `run` over those of `against`, and why any case has none.
Json devicesData(const Run& run, const Run& against);

// Adds the run's frames to `pictures`, and says where they belong.
Json framesData(const Run& run, size_t runsWithFrames, Json& pictures);

// The settings in which the run's variants differ.
Section variantsSection(const Run& run);
// What the outputs of each variant were held to, and with what verdict.
Section checksSection(const Run& run);
// What the columns of the page's tables mean, by their headings.
Json meaningsOf(const Run& run);

}  // namespace pyro

// What the console and tuning.html say about a search.
#pragma once

#include "tune/kernel_search.hpp"
#include "tune/matrix_search.hpp"

namespace pyro::cli {

// "Tried 200 variants of 4096 combinations."
std::string describeSearch(const tune::ProblemTuning& tuning);
Table finalistsTable(const tune::ProblemTuning& tuning);
Section compromiseSection(const tune::MatrixTuning& tuning, const tune::VariantSpace& space);

// Each problem must have a winner.
std::string tuningPage(const tune::MatrixTuning& tuning, const tune::VariantSpace& space,
                       const std::string& device);
std::string tuningPage(const tune::KernelTuning& tuning, const std::string& scenario,
                       const std::string& device);

}  // namespace pyro::cli

// A suite's folder holds a run for each scenario in a subfolder, and a file that lists those.
#pragma once

#include "base/files.hpp"

namespace pyro {

Path suiteListPath(const Path& folder);
bool holdsSuite(const Path& folder);

// The folders of a suite's runs, in its order. Any other folder is its own only run.
std::vector<Path> runFoldersIn(const Path& folder);
void writeSuiteList(const Path& folder, const std::vector<Path>& runs);

}  // namespace pyro

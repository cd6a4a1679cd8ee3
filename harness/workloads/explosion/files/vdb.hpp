// OpenVDB files, through the program pyrobench-vdb.
#pragma once

#include <functional>

#include "explosion/scene/setup.hpp"

namespace pyro::explosion {

// Fails with what to install, if that program is missing. `purpose` says what needs it.
void requireVdbProgram(const std::string& purpose);

// `writeArrays` puts a .npy file of each of the names into the folder that it is given.
void writeVdb(const Path& file, double cellSize, const std::vector<std::string>& names,
              const std::function<void(const Path& folder)>& writeArrays);

// Gives `readArrays` a folder with the file's grids as .npy arrays that fill the setup's box.
// Returns the warnings.
std::vector<std::string> readVdb(const Path& file, const Setup& setup,
                                 const std::function<void(const Path& folder)>& readArrays);

}  // namespace pyro::explosion

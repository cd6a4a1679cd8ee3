# Run as a script at every build. It rewrites OUTPUT only when the commit has changed.
set(commit "")
if(EXISTS ${SOURCE}/.git)
  execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=*
    WORKING_DIRECTORY ${SOURCE} OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(commit STREQUAL "")
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} @ONLY CONTENT [[
#include "base/embedded.hpp"
std::string_view pyro::programVersion() { return "@VERSION@"; }
std::string_view pyro::programCommit() { return "@commit@"; }
]])

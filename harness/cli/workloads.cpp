#include "cli/workloads.hpp"

#include "explosion/measure/field_files.hpp"
#include "explosion/workload.hpp"
#include "record/folder.hpp"

namespace pyro::cli {

std::shared_ptr<const Workload> findWorkload(const Json& /*document*/) {
  return explosion::workload();
}

void removeAnyRun(const Path& folder) {
  removeRun(folder, explosion::arrayNames());
}

}  // namespace pyro::cli

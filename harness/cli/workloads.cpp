#include "cli/workloads.hpp"

#include "base/error.hpp"
#include "custom/workload.hpp"
#include "explosion/measure/field_files.hpp"
#include "explosion/workload.hpp"
#include "record/folder.hpp"

namespace pyro::cli {

std::shared_ptr<const Workload> findWorkload(const Json& document) {
  return custom::isCustom(document) ? custom::workloadFor(document) : explosion::workload();
}

void removeAnyRun(const Path& folder) {
  try {
    if (const Run run = loadRun(folder, findWorkload); !run.workload().hasGrids) removeOutputs(run);
  } catch (const InputError&) {
    // It is no run, or a damaged one. The files that can be told by their names still go.
  }
  removeRun(folder, explosion::arrayNames());
}

}  // namespace pyro::cli

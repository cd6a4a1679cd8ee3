#include "cli/workloads.hpp"

#include "application/workload.hpp"
#include "base/error.hpp"
#include "custom/workload.hpp"
#include "explosion/cases/field_files.hpp"
#include "explosion/workload.hpp"

namespace pyro::cli {

std::shared_ptr<const Workload> findWorkload(const Json& document) {
  if (application::isApplication(document)) return application::workloadFor(document);
  return custom::isCustom(document) ? custom::workloadFor(document) : explosion::workload();
}

const BuiltInKernels& builtInKernelsOf(const Scenario* scenario, std::string_view instead) {
  const WorkloadInfo* workload = scenario ? scenario->workload.get() : explosion::workload().get();
  if (const auto* kernels = dynamic_cast<const BuiltInKernels*>(workload)) return *kernels;
  throw InputError("{} has a workload of its own, {}", scenario ? scenario->source : "", instead);
}

Ledger filesOfRun(const Path& folder) {
  Ledger ledger = ledgerOfRun(folder);
  adoptUnlistedRun(ledger, findWorkload, explosion::arrayNames());
  return ledger;
}

}  // namespace pyro::cli

#include "cli/workloads.hpp"

#include "custom/workload.hpp"
#include "explosion/cases/field_files.hpp"
#include "explosion/workload.hpp"

namespace pyro::cli {

std::shared_ptr<const Workload> findWorkload(const Json& document) {
  return custom::isCustom(document) ? custom::workloadFor(document) : explosion::workload();
}

Ledger filesOfRun(const Path& folder) {
  Ledger ledger = ledgerOfRun(folder);
  adoptUnlistedRun(ledger, findWorkload, explosion::arrayNames());
  return ledger;
}

}  // namespace pyro::cli

#pragma once

#include "errors.hpp"
#include "explosion/workload.hpp"
#include "scenario/document.hpp"

namespace pyro {

inline std::shared_ptr<const WorkloadInfo> theExplosion(const Json& /*document*/) {
  return explosion::workload();
}

}  // namespace pyro

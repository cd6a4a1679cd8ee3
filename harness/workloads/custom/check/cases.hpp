#pragma once

#include "custom/check/dataflow.hpp"
#include "gpu/device.hpp"

namespace pyro::custom {

// The cases of a scenario, as far as they bear on one another's checks. It runs none of them.
class CaseList {
 public:
  CaseList(const gpu::Device& device, const Scenario& scenario)
      : device_(device), scenario_(scenario) {}

  Wiring wiringOf(const Case& subject) const;

  // What a case is judged by: all that `expect` names, and each result of its frame or of its
  // baseline's, which it must not get away with leaving out.
  std::vector<Expectation> outputsOf(const Case& subject) const;

  // The first case that writes this output, of those that solve the same problem and that the
  // device can run. That may be the subject itself, which is also returned if there is none.
  const Case& referenceFor(const Case& subject, const std::string& output) const;

 private:
  bool isLeftOutResult(const Case& subject, const Wiring& wiring, const std::string& name) const;

  const gpu::Device& device_;
  const Scenario& scenario_;
  std::vector<Case> cases_ = expandCases(scenario_);
};

// Whether the baselines are all that the cases are held to, whatever other variants there are.
bool baselinesAreReferences(const Scenario& scenario, const gpu::DeviceInfo& device,
                            const shader::Library& shaders);

}  // namespace pyro::custom

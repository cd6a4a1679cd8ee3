#pragma once

#include "custom/check/cases.hpp"
#include "custom/check/output_check.hpp"
#include "record/run.hpp"

namespace pyro::custom {

// Runs cases and judges their outputs. It keeps the references of the last problem.
class Checker {
 public:
  Checker(gpu::Device& device, const Scenario& scenario)
      : device_(device), scenario_(scenario), cases_(device, scenario) {}

  struct Result {
    Capture capture;  // with the check, its error and the outputs
    std::shared_ptr<Observation> seen;
    std::vector<OutputCheck> checks;  // of the capture's outputs, valid until the next call
  };
  // `alone` runs no other variant, and no other inputs than the case's own.
  Result check(const Case& subject, bool alone);

 private:
  Side referenceFor(const Case& subject, const Expectation& output,
                    const std::shared_ptr<Observation>& own, bool alone);

  gpu::Device& device_;
  const Scenario& scenario_;
  CaseList cases_;
  std::string baseline_;
  std::map<std::string, std::shared_ptr<Observation>> references_;  // by case
};

}  // namespace pyro::custom

#pragma once

#include "explosion/cases/case_builder.hpp"
#include "explosion/checks/checks.hpp"

namespace pyro::explosion {

// Whether a case's kernels compute what its settings say. A shortcut that the settings ask for is
// no fault; the error columns price those.
class CaseChecker {
 public:
  explicit CaseChecker(CaseBuilder& builder) : builder_(builder) {}

  // Fills in the check, and reference_error.
  void check(const CaseSetup& subject, Capture& capture);

 private:
  using Fault = std::optional<std::string>;

  Fault faultOfPasses(Setup seeded, const Setup& own);
  Fault faultOfSolver(const Setup& own);
  Fault faultOf(const std::vector<Check>& checks, const Setup& own);
  // Cases with the same key have the same results on a seeded grid.
  std::string keyOf(const Setup& seeded, const Setup& own) const;
  Fault faultInOwnScene(const CaseSetup& subject);
  // An access out of bounds or a race in a shader of the user's.
  Fault hiddenFault(const CaseSetup& subject);
  Fault faultInWholeGrid(const Setup& own);

  CaseBuilder& builder_;
  std::map<std::string, double> referenceErrors_;
  std::map<std::string, Fault> passFaults_;
  std::map<std::string, Fault> solverFaults_;
};

}  // namespace pyro::explosion

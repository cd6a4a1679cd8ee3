#pragma once

#include "analysis/symptoms.hpp"
#include "cli/alternation.hpp"
#include "cli/gate.hpp"
#include "cli/revision.hpp"

namespace pyro::cli {

// Measures one commit after another against the good one, for `bisect`.
class Examiner {
 public:
  // `scenarios` are the working tree's, by their sources.
  Examiner(const git::Repository& repository, const git::Commit& good,
           codec::Named<Scenario> scenarios, const SideFlags& flags, const Gate& gate);

  // All the cases run.
  Diagnosis examineBad(const git::Commit& commit);
  // Only the cases with the symptoms run.
  Diagnosis examineFor(const git::Commit& commit, const std::vector<Symptom>& sought);

 private:
  using Reader = std::function<Diagnosis(const Comparison&)>;

  Diagnosis examine(const git::Commit& commit, const Filter& isWanted, bool needsTimes,
                    const Reader& read);
  Diagnosis compare(const Alternation& alternation, const git::Commit& commit,
                    const Reader& read) const;

  codec::Named<Scenario> scenarios_;
  const SideFlags& flags_;
  const Gate& gate_;
  Revision good_;
  Revision other_;
  std::optional<Machine> machine_;
};

}  // namespace pyro::cli

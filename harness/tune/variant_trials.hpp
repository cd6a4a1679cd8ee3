#pragma once

#include "tune/confirmation.hpp"
#include "tune/variant_space.hpp"

namespace pyro::tune {

// Takes trials of a matrix's variants. Only now are their shaders compiled, within the budget.
class VariantTrials {
 public:
  // `shaders` are those that all the variants share.
  VariantTrials(TrialRunner& runner, const VariantSpace& space, shader::UserFiles shaders)
      : runner_(runner), space_(space), shaders_(std::move(shaders)) {}

  TrialRunner& runner() const { return runner_; }

  // Checks and times each in one fresh process, against the first of `references` that fits the
  // device. A variant that does not compile has failed.
  RivalResults check(const std::vector<Variant>& references, const std::vector<Variant>& variants,
                     std::optional<double> dropAboveMs);
  // The same with the whole check of `run`, which also looks for hidden faults. It takes no times.
  RivalResults checkFully(const std::vector<Variant>& references,
                          const std::vector<Variant>& variants, const std::string& phase);
  // The times of each in so many fresh processes, or in as many as the budget allows.
  std::vector<std::vector<double>> timeAgain(const std::vector<Variant>& variants, int rounds);

 private:
  RivalResults take(const std::vector<Variant>& references, const std::vector<Variant>& variants,
                    const std::vector<Trial>& trials);
  // Returns the error of each that does not compile.
  std::map<std::string, std::string> prepare(const std::vector<Variant>& variants);
  void compile(std::span<const Variant> variants, shader::Files& files,
               std::map<std::string, std::string>& errors) const;
  Trial trialOf(const Variant& variant, TrialKind kind, const std::string& phase) const;

  TrialRunner& runner_;
  const VariantSpace& space_;
  shader::UserFiles shaders_;
};

}  // namespace pyro::tune

#include "tune/variant_trials.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "shader/compile.hpp"

namespace pyro::tune {

RivalResults VariantTrials::check(const std::vector<Variant>& references,
                                  const std::vector<Variant>& variants,
                                  std::optional<double> dropAboveMs) {
  std::vector<Trial> trials;
  for (const Variant& variant : variants)
    trials.emplace_back(trialOf(variant, TrialKind::accuracy, "search")).dropAboveMs = dropAboveMs;
  return take(references, variants, trials);
}

RivalResults VariantTrials::checkFully(const std::vector<Variant>& references,
                                       const std::vector<Variant>& variants,
                                       const std::string& phase) {
  std::vector<Trial> trials;
  for (const Variant& variant : variants)
    trials.push_back(trialOf(variant, TrialKind::fullRun, phase));
  return take(references, variants, trials);
}

RivalResults VariantTrials::take(const std::vector<Variant>& references,
                                 const std::vector<Variant>& variants,
                                 const std::vector<Trial>& trials) {
  std::vector<Variant> needed = references;
  for (size_t i = 0; i < variants.size(); ++i) {
    if (!runner_.knows(trials[i])) needed.push_back(variants[i]);
  }
  if (needed.size() == references.size()) return runner_.take(trials);
  const std::map<std::string, std::string> errors = prepare(needed);
  for (size_t i = 0; i < variants.size(); ++i) {
    if (errors.contains(variants[i].name))
      runner_.record(trials[i], {Outcome::failed, errors.at(variants[i].name)});
  }
  return runner_.take(trials);
}

std::vector<std::vector<double>> VariantTrials::timeAgain(const std::vector<Variant>& variants,
                                                          int rounds) {
  std::string names;
  for (const Variant& variant : variants) names += variant.name + "\n";
  prepare(variants);
  std::vector<std::vector<double>> times(variants.size());
  for (int round = 1; round <= rounds; ++round) {
    const std::string phase = fmt::format("confirm {} {}", round, hashText(names).substr(0, 6));
    Rivals rivals;
    for (const Variant& variant : variants)
      rivals.push_back(trialOf(variant, TrialKind::frame, phase));
    const RivalResults results = takeRound(runner_, {rivals}, round).front();
    if (std::ranges::any_of(results, [](const auto& result) { return !result; })) break;
    for (size_t i = 0; i < variants.size(); ++i)
      times[i].push_back(results[i].value_or(TrialResult{}).ms.value_or(codec::unbounded));
  }
  return times;
}

std::map<std::string, std::string> VariantTrials::prepare(const std::vector<Variant>& variants) {
  shader::UserFiles shaders = shaders_;
  std::map<std::string, std::string> errors;
  // The budget is looked at each time that every core has compiled a few.
  const size_t atOnce = 8 * shader::compilerJobs();
  for (size_t first = 0; first < variants.size(); first += atOnce) {
    if (runner_.isOutOfTime()) return errors;
    compile(std::span(variants).subspan(first, std::min(atOnce, variants.size() - first)),
            shaders[""], errors);
  }
  std::vector<Variant> compiled = variants;
  std::erase_if(compiled, [&](const Variant& each) { return errors.contains(each.name); });
  runner_.useVariants(space_.scenarioWith(compiled), std::move(shaders));
  return errors;
}

// After an error it tries each half. The cache has what had been compiled by then.
void VariantTrials::compile(std::span<const Variant> variants, shader::Files& files,
                            std::map<std::string, std::string>& errors) const {
  const Scenario scenario = space_.scenarioWith({variants.begin(), variants.end()});
  try {
    shader::SourceFolder sources(scenario.folder);
    // The examples have shown the warnings, and thousands of variants would repeat them.
    Silence silence;
    files.merge(
        shader::loadUserKernels(sources, workloadOf(scenario).userKernelsOf(scenario), silence));
  } catch (const InputError& error) {
    if (variants.size() == 1) {
      errors[variants.front().name] = error.what();
      return;
    }
    compile(variants.first(variants.size() / 2), files, errors);
    compile(variants.subspan(variants.size() / 2), files, errors);
  }
}

Trial VariantTrials::trialOf(const Variant& variant, TrialKind kind,
                             const std::string& phase) const {
  return {kind, phase, runner_.scenario().name + "/" + variant.name, noGrid, variant.settings};
}

}  // namespace pyro::tune

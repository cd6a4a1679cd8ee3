#include "custom/check/cases.hpp"

#include "custom/contents.hpp"
#include "custom/fit.hpp"

namespace pyro::custom {

Wiring CaseList::wiringOf(const Case& subject) const {
  return {planOf(subject, scenario_), device_.shaders()};
}

std::vector<Expectation> CaseList::outputsOf(const Case& subject) const {
  const Wiring wiring = wiringOf(subject);
  const Dataflow own(wiring);
  const Dataflow baseline(wiringOf(*findNamed(cases_, subject.baseline)));
  std::vector<Expectation> outputs = wiring.plan().expected;
  for (const Resource& resource : wiring.plan().resources) {
    const std::string& name = resource.name;
    if (resource.isScratch || std::ranges::count(outputs, name, &Expectation::resource) > 0)
      continue;
    const bool isUnused = !own.reads(name) && !own.writes(name);
    // State, such as the velocity of particles, goes on to the next frame whoever reads it in this.
    const bool isState = !startsAsZeros(resource) && own.modifies(name) && baseline.modifies(name);
    if (own.isResult(name) || baseline.isResult(name) || isState ||
        (isUnused && subject.name == subject.baseline && isLeftOutResult(subject, wiring, name)))
      outputs.push_back({name});
  }
  return outputs;
}

// The compiler drops a binding whose stores can never run. If that happens to the baseline, only a
// later variant shows that the resource is a result.
bool CaseList::isLeftOutResult(const Case& subject, const Wiring& wiring,
                               const std::string& name) const {
  const bool isBound = std::ranges::any_of(wiring.plan().steps, [&](const Step& step) {
    return std::ranges::any_of(step.bind,
                               [&](const auto& each) { return each.second.name == name; });
  });
  if (!isBound) return false;
  const Dataflow writer(wiringOf(referenceFor(subject, name)));
  return writer.writes(name) && !writer.reads(name);
}

const Case& CaseList::referenceFor(const Case& subject, const std::string& output) const {
  const auto first = std::ranges::find_if(cases_, [&](const Case& other) {
    if (other.baseline != subject.baseline) return false;
    const Wiring wiring = wiringOf(other);
    return Dataflow(wiring).writes(output) && !fitOf(wiring, device_.info()).whyNot;
  });
  return first == cases_.end() ? subject : *first;
}

bool baselinesAreReferences(const Scenario& scenario, const gpu::DeviceInfo& device,
                            const shader::Library& shaders) {
  const std::vector<Case> cases = expandCases(scenario);
  return std::ranges::all_of(cases, [&](const Case& subject) {
    const Wiring wiring(planOf(subject, scenario), shaders);
    const Wiring ofBaseline(planOf(*findNamed(cases, subject.baseline), scenario), shaders);
    const Dataflow own(wiring);
    const Dataflow baseline(ofBaseline);
    const auto isSettled = [&](const Resource& each) {
      const bool isInput =
          baseline.reads(each.name) && !own.writes(each.name) &&
          std::ranges::count(wiring.plan().expected, each.name, &Expectation::resource) == 0;
      return each.isScratch || baseline.writes(each.name) || isInput;
    };
    return !fitOf(ofBaseline, device).whyNot &&
           std::ranges::all_of(wiring.plan().resources, isSettled);
  });
}

}  // namespace pyro::custom

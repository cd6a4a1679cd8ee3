#include "custom/check/checker.hpp"

namespace pyro::custom {
namespace {

// A few integers that stay 0 are a flag or a counter of errors, and are right to stay so.
bool isFlag(const Resource& resource) {
  return traitsOf(resource.format.type).isInteger() && resource.count() <= 16;
}

Capture verdictOf(const std::vector<Finding>& findings, const Observation& seen) {
  const Plan& plan = seen.wiring().plan();
  // These are right to stay as they were, so long as another output shows that the frame works.
  const auto mayStay = [&](const std::string& name) {
    const auto stated = std::ranges::find(plan.expected, name, &Expectation::resource);
    return isFlag(plan.resource(name)) ||
           (stated == plan.expected.end() ? seen.flow().mayBeInput(name) : stated->mayStay);
  };
  Capture capture;
  const bool hasSoundCheck =
      std::ranges::any_of(findings, &std::string::empty, &Finding::whyUnchecked);
  if (findings.empty()) capture.reason = "its frame writes no result";
  std::optional<double> worstError;
  for (const Finding& each : findings) {
    capture.outputs.push_back(each.record);
    if (capture.checkFault.empty() && !each.fault.empty())
      capture.checkFault = each.fault + (seen.flow().mayBeInput(each.record.name)
                                             ? "; if it is no result, give it \"scratch\": true"
                                             : "");
    if (capture.reason.empty() && !(hasSoundCheck && mayStay(each.record.name)))
      capture.reason = each.whyUnchecked;
    worstError = std::max(worstError, each.error);
    capture.roundingError = std::max<std::optional<double>>(capture.roundingError, each.rounding);
  }
  if (worstError && std::isfinite(*worstError)) capture.metrics["output_error"] = *worstError;
  if (!capture.checkFault.empty()) capture.reason.clear();
  capture.check = !capture.checkFault.empty() ? CheckVerdict::fail
                  : capture.reason.empty()    ? CheckVerdict::pass
                                              : CheckVerdict::unchecked;
  return capture;
}

}  // namespace

Checker::Result Checker::check(const Case& subject, bool alone) {
  if (std::exchange(baseline_, subject.baseline) != subject.baseline) references_.clear();
  const std::vector<Expectation> outputs = cases_.outputsOf(subject);
  std::set<std::string> names;
  for (const Expectation& output : outputs) names.insert(output.resource);
  references_.erase(subject.name);
  Result result{.seen = std::make_shared<Observation>(device_, planOf(subject, scenario_), names)};
  std::vector<Finding> findings;
  for (const Expectation& output : outputs) {
    result.checks.emplace_back(output, Side{subject.variant, result.seen.get()},
                               referenceFor(subject, output, result.seen, alone), !alone);
    findings.push_back(result.checks.back().judge());
  }
  result.capture = verdictOf(findings, *result.seen);
  return result;
}

Side Checker::referenceFor(const Case& subject, const Expectation& output,
                           const std::shared_ptr<Observation>& own, bool alone) {
  if (output.file && own->outputs().at(output.resource).unwritten.empty()) return {};
  const Case& reference = cases_.referenceFor(subject, output.resource);
  if (alone && reference.name != subject.name) return {reference.variant};
  std::shared_ptr<Observation>& seen = references_[reference.name];
  if (reference.name == subject.name) seen = own;
  if (!seen) seen = std::make_shared<Observation>(device_, planOf(reference, scenario_));
  return {reference.variant, seen.get()};
}

}  // namespace pyro::custom

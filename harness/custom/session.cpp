#include "custom/session.hpp"

#include <fmt/format.h>
#include <cmath>

#include "base/npy.hpp"
#include "base/text.hpp"
#include "custom/contents.hpp"
#include "custom/fit.hpp"
#include "custom/instance.hpp"
#include "record/folder.hpp"

namespace pyro::custom {
namespace {

using Outputs = std::map<std::string, Numbers>;

class CustomSession : public Session {
 public:
  CustomSession(gpu::Device& device, const Scenario& scenario)
      : device_(device), scenario_(scenario) {}

  void useProfile(std::optional<Profile> /*profile*/) override {}
  std::vector<KernelUse> kernelsOf(const Case& /*subject*/) override { return {}; }

  std::optional<std::string> whyBusy(const Case& subject) override {
    const Fit fit = fitOf(frameOf(subject), device_.info());
    return whyMemoryIsHeld(fit.deviceBytes, fit.hostBytes, device_);
  }

  std::unique_ptr<Instance> build(const Case& subject) override {
    return std::make_unique<FrameInstance>(device_, planOf(subject, scenario_));
  }

  Capture capture(const Case& subject, const Path& folder, bool alone) override {
    const Frame frame = frameOf(subject);
    const auto outputs = outputsOf(subject);
    Capture capture = judge(subject, frame, outputs, alone);
    for (const Expectation& output : checkedOutputs(subject)) {
      const Resource& resource = frame.plan().resource(output.resource);
      if (!resource.isImage || resource.shape.size() != 2) continue;
      const std::string png = encodePng(pictureOf(resource, outputs->at(resource.name)));
      capture.totals.push_back(
          {.step = static_cast<int>(capture.totals.size()) + 1, .frameHash = hashText(png)});
      writeFile(framePath(folder, subject, capture.totals.back().step), png);
    }
    if (!scenario_.capture.fields) return capture;
    for (const auto& [name, numbers] : *outputs)
      writeNpy(outputsPath(folder, subject) / (name + ".npy"),
               frame.plan().resource(name).arrayShape(), numbers);
    return capture;
  }

  Capture assess(const Case& subject, Assessment /*depth*/, Grid /*referenceGrid*/) override {
    Capture capture = judge(subject, frameOf(subject), outputsOf(subject), false);
    // What cannot be checked must not win a search.
    if (!capture.check) return {.check = CheckVerdict::fail, .checkFault = capture.reason};
    return capture;
  }

 private:
  Frame frameOf(const Case& subject) const {
    return {planOf(subject, scenario_), device_.shaders()};
  }

  // Its own, and those of its baseline, which it must not get away with leaving out.
  std::vector<Expectation> checkedOutputs(const Case& subject) const {
    const Frame frame = frameOf(subject);
    std::vector<Expectation> outputs = frame.checkedOutputs();
    if (!frame.plan().expected.empty()) return outputs;
    for (const Expectation& other :
         frameOf(*findNamed(cases_, subject.baseline)).checkedOutputs()) {
      if (findNamed(frame.plan().resources, other.resource) &&
          std::ranges::count(outputs, other.resource, &Expectation::resource) == 0)
        outputs.push_back({other.resource});
    }
    return outputs;
  }

  // Of a second frame, as the timed ones are: all that it writes, or should.
  std::shared_ptr<const Outputs> outputsOf(const Case& subject) {
    if (subject.name == referenceName_) return reference_;
    FrameInstance instance(device_, planOf(subject, scenario_));
    for (int turn = 0; turn < 2; ++turn) {
      instance.prepareFrame();
      instance.recordFrame();
    }
    const auto outputs = std::make_shared<Outputs>();
    const std::vector<Expectation> checked = checkedOutputs(subject);
    for (const Resource& resource : instance.frame().plan().resources) {
      if (instance.frame().writes(resource) ||
          std::ranges::count(checked, resource.name, &Expectation::resource) > 0)
        outputs->emplace(resource.name, instance.read(resource));
    }
    return outputs;
  }

  // The first variant that the device can run, of those that solve the same problem and write an
  // output of that name. That may be the subject itself.
  const Case& referenceFor(const Case& subject, const Resource& output) const {
    return *std::ranges::find_if(cases_, [&](const Case& other) {
      if (other.name == subject.name) return true;
      if (other.baseline != subject.baseline) return false;
      const Frame frame = frameOf(other);
      const Resource* same = findNamed(frame.plan().resources, output.name);
      return same && frame.writes(*same) && !fitOf(frame, device_.info()).whyNot;
    });
  }

  static bool hasNaN(const Numbers& numbers) { return std::isnan(outputError(numbers, numbers)); }

  struct Verdict {
    std::optional<double> error;  // none if there is nothing sound to compare with
    std::string against;
    double usualTolerance = 0;  // of the reference's type
    std::string otherShape{};   // the reference's, if it differs
  };

  Verdict compare(const Case& subject, const Plan& plan, const Expectation& output,
                  const std::shared_ptr<const Outputs>& own, bool alone) {
    const Resource& resource = plan.resource(output.resource);
    const Numbers& actual = own->at(resource.name);
    if (output.file) {
      Numbers expected(NumberType::float64, actual.size());
      expected.write(0, readArray(plan.folder / *output.file, resource, output.place));
      return {outputError(actual, expected), *output.file};
    }
    const Case& reference = referenceFor(subject, resource);
    const std::string against = "that of " + reference.variant;
    const std::vector<size_t> shape =
        planOf(reference, scenario_).resource(resource.name).arrayShape();
    if (shape != resource.arrayShape()) return {std::nullopt, against, 0, shapeText(shape)};
    if (alone && reference.name != subject.name) return {std::nullopt, against};
    reference_ = reference.name == subject.name ? own : outputsOf(reference);
    referenceName_ = reference.name;
    const Numbers& expected = reference_->at(resource.name);
    const double error = outputError(actual, expected);
    return {std::isnan(error) && !hasNaN(actual) && hasNaN(expected) ? std::nullopt
                                                                     : std::optional(error),
            against, defaultTolerance(expected.type())};
  }

  Capture judge(const Case& subject, const Frame& frame,
                const std::shared_ptr<const Outputs>& outputs, bool alone) {
    Capture capture;
    double worst = 0;
    for (const Expectation& output : checkedOutputs(subject)) {
      const Numbers& actual = outputs->at(output.resource);
      const auto [error, against, usualTolerance, otherShape] =
          compare(subject, frame.plan(), output, outputs, alone);
      const double tolerance =
          output.tolerance.value_or(std::max(defaultTolerance(actual.type()), usualTolerance));
      if (!otherShape.empty())
        return {.check = CheckVerdict::fail,
                .checkFault = fmt::format(
                    "{} has another shape than {}, {}; name in `expect` the outputs to compare",
                    output.resource, against, otherShape)};

      if (!std::isfinite(error.value_or(NAN)) && hasNaN(actual))
        return {.check = CheckVerdict::fail, .checkFault = output.resource + " has NaN"};
      if (!error) {
        capture.reason =
            fmt::format("{} is not checked, because {} could not be had", output.resource, against);
        continue;
      }
      worst = std::max(worst, *error);
      if (!(*error <= tolerance) && capture.checkFault.empty())
        capture.checkFault =
            std::isinf(*error)
                ? fmt::format("{} differs from {} beyond any tolerance", output.resource, against)
                : fmt::format("{} is {:.2g} from {}, where {:.2g} is allowed", output.resource,
                              *error, against, tolerance);
    }
    if (capture.checkFault.empty() && !capture.reason.empty()) return capture;
    capture.check = capture.checkFault.empty() ? CheckVerdict::pass : CheckVerdict::fail;
    if (std::isfinite(worst)) capture.metrics["output_error"] = worst;
    return capture;
  }

  gpu::Device& device_;
  const Scenario& scenario_;
  std::vector<Case> cases_ = expandCases(scenario_);
  // The last case that served as a reference.
  std::string referenceName_;
  std::shared_ptr<const Outputs> reference_;
};

}  // namespace

std::unique_ptr<Session> openSession(gpu::Device& device, const Scenario& scenario) {
  return std::make_unique<CustomSession>(device, scenario);
}

}  // namespace pyro::custom

#include "custom/session.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "custom/check/checker.hpp"
#include "custom/fit.hpp"
#include "custom/instance.hpp"
#include "record/folder.hpp"

namespace pyro::custom {
namespace {

// The outputs of a case share 256 KiB. Small ones are kept whole, and take nothing from the others.
void writeFingerprints(Checker::Result& result, FingerprintFiles& files) {
  constexpr size_t entries = 16384;
  constexpr size_t small = 256;
  std::vector<OutputRecord>& outputs = result.capture.outputs;
  size_t large = 0;
  for (const OutputRecord& each : outputs) large += each.count() > small ? 1U : 0U;
  for (size_t i = 0; i < outputs.size(); ++i)
    result.checks[i].keepFingerprint(entries / std::max<size_t>(large, 1), outputs[i], files);
}

// The 2D images that become frames, in the order of their numbers: those that `expect` names, or
// else those that the last dispatch may write, and then the other outputs.
std::vector<const Resource*> picturedIn(const Wiring& wiring,
                                        const std::vector<OutputRecord>& outputs) {
  const Plan& plan = wiring.plan();
  std::vector<const Resource*> images;
  const auto add = [&](const Resource& each) {
    if (each.isImage && each.shape.size() == 2 && !each.layers && !each.isScratch &&
        std::ranges::count(images, &each) == 0)
      images.push_back(&each);
  };
  for (const Resource& each : plan.resources) {
    const auto isWritten = [&](const Use& use) { return use.resource == &each && use.writes; };
    if (plan.expected.empty() && std::ranges::any_of(wiring.steps().back().uses, isWritten))
      add(each);
  }
  for (const OutputRecord& each : outputs) add(plan.resource(each.name));
  return images;
}

class CustomSession : public FrameSession {
 public:
  CustomSession(gpu::Device& device, const Scenario& scenario)
      : device_(device), scenario_(scenario), checker_(device, scenario) {}

  std::optional<std::string> whyBusy(const Case& subject) override {
    const Fit fit = fitOf(Wiring(planOf(subject, scenario_), device_.shaders()), device_.info());
    return whyMemoryIsHeld(fit.deviceBytes, fit.hostBytes, device_);
  }

  void compileAhead(const std::vector<Case>& cases) override {
    std::vector<frame::Command> commands;
    for (const Case& subject : cases) {
      try {
        const Wiring wiring(planOf(subject, scenario_), device_.shaders());
        if (!fitOf(wiring, device_.info()).whyNot)
          std::ranges::move(WorkloadFrame(wiring).commands, std::back_inserter(commands));
      } catch (const Error&) {
        // That case fails when its turn comes.
        continue;
      }
    }
    device_.stream().compileAhead(commands);
  }

  std::unique_ptr<Instance> build(const Case& subject) override {
    return std::make_unique<FrameInstance>(device_, planOf(subject, scenario_));
  }

  Capture capture(const Case& subject, const Path& folder, bool alone) override {
    Checker::Result result = checker_.check(subject, alone);
    Capture& capture = result.capture;
    failIfFaulty(subject, capture);
    if (fingerprints_.folder != folder) fingerprints_ = {folder};
    if (capture.check != CheckVerdict::fail) writeFingerprints(result, fingerprints_);
    const Wiring& wiring = result.seen->wiring();
    const std::map<std::string, Output>& outputs = result.seen->outputs();
    for (const Resource* image : picturedIn(wiring, capture.outputs)) {
      const std::string& png = pngOf(*image, outputs.at(image->name).values);
      capture.totals.push_back(
          {.step = static_cast<int>(capture.totals.size()) + 1, .frameHash = hashText(png)});
      writeFile(framePath(folder, subject, capture.totals.back().step), png);
    }
    if (!scenario_.capture.fields) return capture;
    for (const auto& [name, output] : outputs)
      writeContents(outputsPath(folder, subject) / (name + ".npy"), wiring.plan().resource(name),
                    output.values);
    return capture;
  }

  Capture assess(const Case& subject, Assessment depth) override {
    Capture capture = checker_.check(subject, false).capture;
    if (depth.checks) failIfFaulty(subject, capture);
    return capture;
  }

 private:
  // Right outputs do not show that a shader stays within bounds, or that it has no race.
  void failIfFaulty(const Case& subject, Capture& capture) {
    if (capture.check == CheckVerdict::fail) return;
    FrameInstance instance(device_, planOf(subject, scenario_));
    const std::vector<trace::Fault> faults = trace::findFaults(device_, instance.frameToTrace());
    if (faults.empty()) return;
    capture.check = CheckVerdict::fail;
    capture.checkFault =
        fmt::format(R"({}. If that is harmless, give its dispatch "allow": ["{}"])",
                    trace::describeFaults(faults).value_or(""), nameOf(faults.front().kind));
    capture.reason.clear();
  }

  // Variants mostly draw the same picture, and compressing a large one takes most of a capture.
  const std::string& pngOf(const Resource& image, const Numbers& texels) {
    Picture picture = pictureOf(image, texels);
    auto& [latest, png] = latestPictures_[image.name];
    if (latest != picture) png = encodePng(latest.emplace(std::move(picture)));
    return png;
  }

  gpu::Device& device_;
  const Scenario& scenario_;
  Checker checker_;
  FingerprintFiles fingerprints_;
  std::map<std::string, std::pair<std::optional<Picture>, std::string>>
      latestPictures_;  // by image
};

}  // namespace

std::unique_ptr<Session> openSession(gpu::Device& device, const Scenario& scenario) {
  return std::make_unique<CustomSession>(device, scenario);
}

}  // namespace pyro::custom

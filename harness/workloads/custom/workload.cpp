#include "custom/workload.hpp"

#include <cmath>

#include "base/error.hpp"
#include "base/npy.hpp"
#include "base/text.hpp"
#include "custom/check/cases.hpp"
#include "custom/codecs.hpp"
#include "custom/contents.hpp"
#include "custom/data_files.hpp"
#include "custom/definition.hpp"
#include "custom/fit.hpp"
#include "custom/session.hpp"
#include "scenario/parameters.hpp"
#include "workload/abilities.hpp"

namespace pyro::custom {
namespace {

std::vector<Plan> plansOf(const Scenario& scenario) {
  std::vector<Plan> plans;
  for (const Variant& variant : scenario.variants)
    plans.push_back(planOf(variant, scenario, scenario.source));
  return plans;
}

// The compiler may have removed one variant's stores, and that is for its check to find.
void requireOutputs(const std::vector<Plan>& plans, const shader::Library& shaders) {
  std::set<std::string> written;
  for (const Plan& plan : plans) {
    const Wiring wiring(plan, shaders);
    for (const Resource& resource : wiring.plan().resources) {
      if (wiring.writes(resource)) written.insert(resource.name);
    }
  }
  if (written.empty())
    throw InputError("{}: no dispatch writes a resource, so there is nothing to check",
                     plans.front().steps.back().place);
  for (const Expectation& output : plans.front().expected) {
    if (!written.contains(output.resource))
      throw InputError("{}: no dispatch writes {}, so it could never be wrong", output.place,
                       output.resource);
  }
}

// `read` has the files that have passed for a resource of some type and shape.
void checkFiles(const Plan& plan, std::set<std::string>& read) {
  const auto isNew = [&](const char* use, const DataFile& file, const Resource& resource) {
    return read
        .insert(join({use, file.path, file.array, resource.kind(), shapeText(resource.shape)}))
        .second;
  };
  for (const Resource& resource : plan.resources) {
    const std::optional<DataFile>& file = resource.contents.file;
    if (file && !resource.contents.isShrunk && isNew("from", *file, resource))
      initialContents(resource, plan);
  }
  for (const Expectation& output : plan.expected) {
    const Resource& resource = plan.resource(output.resource);
    if (!output.file || !isNew("expect", *output.file, resource)) continue;
    const Numbers expected = readData(*output.file, resource, plan.folder, NumberType::float64);
    forEachValue(
        [&](size_t /*index*/, double value) {
          if (std::isnan(value))
            throw InputError("{}: {} has NaN, which no output can match", output.file->place,
                             output.file->path);
        },
        &expected);
  }
}

// Whether the last key is one of the workload's own, or of a dispatch.
bool isOfCompiling(const std::vector<std::string>& keys) {
  return keys.size() > 1 &&
         (keys[keys.size() - 2] == sectionName || keys[keys.size() - 2] == "dispatches");
}

class Custom : public Workload, public CompiledByVariant {
 public:
  explicit Custom(const Json& definition) {
    digitsInNames = 12;  // Its sizes are settings, and they need all their digits.
    keepsOutputs = true;
    settings = parameterOptions(definition, expressionCodec());
    sections = {definitionOption()};
    timers = {{std::string(frameTimer), "All the dispatches."}};
    metrics = {{"output_error", "share", Metric::Better::lower,
                "The largest relative L2 error of an output.", "output error"}};
    mainError = "output_error";
    whatPassingShows = "every output is as expected, or agrees with that of another variant";
    otherReference = "a `file` in workload.expect";
    summaryColumns = split("case scenario variant", ' ');
    std::ranges::copy(settingNames(), std::back_inserter(summaryColumns));
    std::ranges::copy(split("status reason frame_ms frame_ms_low frame_ms_high speedup speedup_low "
                            "speedup_high output_error check check_fault "
                            "memory_mib rounds disturbed_rounds wall_ms wall_ms_low wall_ms_high",
                            ' '),
                      std::back_inserter(summaryColumns));
    trialColumns = {"output_error", "reason"};
  }

  bool isPath(const std::vector<std::string>& keys) const override {
    const auto isIn = [&](const char* part) {
      const std::array<std::string, 2> run{sectionName, part};
      return std::search(keys.begin(), keys.end(), run.begin(), run.end()) != keys.end();
    };
    const std::string& last = keys.back();
    return (isOfCompiling(keys) && (last == "source" || last == "preamble" || last == "include")) ||
           (isIn("resources") && last == "from") || (isIn("expect") && last == "file");
  }

  bool isCommand(const std::vector<std::string>& keys) const override {
    return isOfCompiling(keys) && keys.back() == "compiler";
  }

  bool admits(const Node& document, const Scenario& scenario,
              const Variant& variant) const override {
    return meetsRequirements(variant, scenario, document.place());
  }

  // The shapes of the data that goes in, and of what is expected to come out. With neither, all.
  std::string problemOf(const Scenario& scenario, const Variant& variant) const override {
    const Plan plan = planOf(variant, scenario, scenario.source);
    std::string shapes;
    std::string all;
    for (const auto& [name, declared] : scenario.sections[sectionName]["resources"].items()) {
      const Resource* resource = findNamed(plan.resources, name);
      if (resource) all += shapeText(resource->shape);
      if (resource && (declared.contains("from") || declared.contains("random") ||
                       scenario.sections[sectionName]["expect"].contains(name)))
        shapes += shapeText(resource->arrayShape());
    }
    return shapes.empty() ? all : shapes;
  }

  void check(const Node& document, const Scenario& scenario) const override {
    const Node definition = document.member(sectionName);
    if (scenario.variants.empty())
      definition.member("require").fail("no combination of the parameters meets all of these");
    requireSameParameters(document, scenario, sectionName);
    for (const Variant& variant : scenario.variants) planOf(variant, scenario, document.place());
  }

  std::vector<std::string> warningsOn(const Scenario& scenario) const override {
    std::vector<std::string> warnings;
    if (scenario.measure.startStep != 0 || !scenario.capture.steps.empty())
      warnings.emplace_back(
          "a workload has no steps, so measure.start_step and capture.steps do nothing");
    return warnings;
  }

  Fit planMemory(const Case& subject, const Scenario& scenario, const gpu::DeviceInfo& device,
                 const shader::Library& shaders) const override {
    return fitOf(Wiring(planOf(subject, scenario), shaders), device);
  }

  std::unique_ptr<Session> open(gpu::Device& device, const Scenario& scenario,
                                const std::string& /*filter*/) const override {
    return openSession(device, scenario);
  }

  shader::Defines definesOf(const Case& subject, const Scenario& scenario) const override {
    return planOf(subject, scenario).defines;
  }

  std::vector<shader::UserKernel> userKernelsOf(const Scenario& scenario) const override {
    std::vector<shader::UserKernel> kernels;
    for (const Plan& plan : plansOf(scenario)) {
      std::set<std::string> known;
      for (const Step& step : plan.steps) {
        if (step.kind == Step::Kind::dispatch &&
            known.insert(step.kernel.name + step.kernel.tag).second)
          kernels.push_back(step.kernel);
      }
    }
    return kernels;
  }

  std::set<std::string> inputFilesOf(const Scenario& scenario) const override {
    std::set<std::string> files;
    for (const Plan& plan : plansOf(scenario)) {
      for (const Resource& resource : plan.resources)
        files.insert(resource.contents.file.value_or(DataFile()).path);
      for (const Expectation& output : plan.expected)
        files.insert(output.file.value_or(DataFile()).path);
    }
    files.erase("");
    return files;
  }

  void checkBindings(const Scenario& scenario, const shader::Library& shaders) const override {
    const std::vector<Plan> plans = plansOf(scenario);
    requireOutputs(plans, shaders);
    std::set<std::string> read;
    for (const Plan& plan : plans) checkFiles(plan, read);
  }

  bool needsOtherVariants(const Scenario& part, const gpu::DeviceInfo& device,
                          const shader::Library& shaders) const override {
    return !baselinesAreReferences(part, device, shaders);
  }
};

}  // namespace

bool isCustom(const Json& document) {
  return document.contains(sectionName);
}

std::shared_ptr<const Workload> workloadFor(const Json& document) {
  return std::make_shared<const Custom>(document[sectionName]);
}

}  // namespace pyro::custom

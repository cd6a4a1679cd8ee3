#include "explosion/workload.hpp"

#include <set>
#include "base/text.hpp"
#include "explosion/cases/fit.hpp"
#include "explosion/cases/metrics.hpp"
#include "explosion/checks/checks.hpp"
#include "explosion/findings/article_table.hpp"
#include "explosion/findings/results.hpp"
#include "explosion/findings/scheme_table.hpp"
#include "explosion/findings/solver_table.hpp"
#include "explosion/measure/benchmarks.hpp"
#include "explosion/measure/session.hpp"
#include "explosion/passes/binding.hpp"
#include "explosion/reading/case_setup.hpp"
#include "explosion/reading/inputs.hpp"
#include "explosion/reading/options.hpp"
#include "explosion/reading/warnings.hpp"
#include "scenario/document.hpp"

namespace pyro::explosion {
namespace {

double costOf(const Settings& settings, Grid grid) {
  // In sweeps of the tuned solver.
  const int iterationsToConverge = settings.relaxes() ? grid.x * 2 : 4;
  const double iterations = settings.tolerance
                                ? std::min(settings.maxIterations, iterationsToConverge)
                                : settings.fixedIterations();
  const double perIteration = settings.relaxes() ? 1 : 3 + settings.preSmooth + settings.postSmooth;
  const double solver =
      iterations * perIteration * (settings.solverImpl == SolverImpl::textbook ? 4 : 1);
  const double rest = 40 + (settings.shadow == Shadow::full ? 20 : 0);
  constexpr double overheadInCells = 200'000;
  // Where they are stored apart, about half of the rest goes with the velocity.
  const double fewerCells = std::pow(settings.gridRatio(), 3) * (settings.isAdaptive() ? 6 : 1);
  const double work = settings.storesApart()
                          ? (solver + rest / 2) / fewerCells + rest / (settings.isSparse() ? 8 : 2)
                          : solver + rest;
  return (static_cast<double>(cellCount(grid)) + overheadInCells) * work *
         (settings.halfFields() ? 0.5 : 1) * settings.substeps;
}

Settings settingsOf(const Variant& variant) {
  return settingsCodec().decode(Node(variant.settings, variant.name));
}

class Explosion : public Workload, public BuiltInKernels, public Results {
 public:
  Explosion() {
    settings = settingOptions();
    sections = sectionOptions();
    timers = {
        {std::string(frameTimer), "A step and its picture."},
        {std::string(stage::simulate), "Advection, combustion, forces and the projection."},
        {std::string(stage::pressure), "The pressure solve, without its checks of the residual.",
         std::string(stage::simulate)},
        {std::string(stage::shadow), "The shadow volume and its blur."},
        {std::string(stage::render), "The view rays and the tone map."}};
    metrics = caseMetrics();
    stepMetrics = explosion::stepMetrics();
    frameCount = "iterations";
    takesGrids = true;

    mainError = "field_error";
    whatPassingShows = "every kernel computes what the CPU reference does";
    shownPaths = {"render.samples_per_cell", "render.shadow_steps"};
    summaryColumns = split(
        "case scenario variant grid precision rounding shadow fusion advection solver solver_impl "
        "sweeps omega cycles pre_smooth post_smooth smoother_omega tolerance max_iterations "
        "warm_start "
        "status reason frame_ms frame_ms_low frame_ms_high simulate_ms pressure_ms shadow_ms "
        "render_ms speedup memory_mib iterations_used stop residual projection_error divergence "
        "field_error psnr ssim reference_error "
        "simulate_ms_low simulate_ms_high pressure_ms_low pressure_ms_high shadow_ms_low "
        "shadow_ms_high render_ms_low render_ms_high speedup_low speedup_high rounds "
        "disturbed_rounds "
        "look_error look_floor look look_error_finest check check_fault wall_ms wall_ms_low "
        "wall_ms_high",
        ' ');
    totalsColumns =
        split("case step soot heat kinetic_energy peak_speed residual look_error look_floor", ' ');
    trialColumns = split(
        "projection_error field_error peak_speed reason look_error samples_per_cell shadow_steps",
        ' ');
  }

  bool isPath(const std::vector<std::string>& keys) const override {
    return keys.back() == "shaders" || keys.back() == "source" || keys.back() == "file" ||
           (keys.back() == "from" && keys.size() > 1 && keys[keys.size() - 2] == "initial");
  }

  void fillInDefaults(const Scenario& scenario, Variant& variant) const override {
    const Settings chosen = settingsOf(variant);
    const bool obstacles = !memberOf(sectionOf(variant, scenario, "scene"), "obstacles").empty();
    if (!chosen.iteratesUntilExact(obstacles))
      variant.settings["cycles"] = chosen.cycles.value_or(1);
  }

  void check(const Node& document, const Scenario& scenario) const override {
    checkScenes(document, scenario);
    checkOwnPasses(document, scenario);
  }

  std::optional<Json> parseTyped(const std::string& key, const std::string& text) const override {
    if (!key.ends_with("walls")) return std::nullopt;
    return wallsCodec().write(parseWalls(text));
  }

  double estimatedCost(const Case& subject) const override {
    return costOf(settingsCodec().decode(Node(subject.settings, subject.name)), subject.grid);
  }

  std::vector<std::string> warningsOn(const Scenario& scenario) const override {
    return sceneWarnings(scenario);
  }
  std::vector<std::string> warningsAfter(const Run& run) const override { return runWarnings(run); }

  std::vector<Section> findingsOf(const Run& run) const override {
    std::vector<Section> findings;
    for (const std::optional<Section>& section :
         {articleSection(run), solversSection(run), schemesSection(run)}) {
      if (section) findings.push_back(*section);
    }
    return findings;
  }

  Fit planMemory(const Case& subject, const Scenario& scenario, const gpu::DeviceInfo& device,
                 const shader::Library& /*shaders*/) const override {
    return fitOf(setupOf(subject, scenario).setup, device);
  }

  std::unique_ptr<Session> open(gpu::Device& device, const Scenario& scenario,
                                const std::string& filter) const override {
    return openSession(device, scenario, filter);
  }

  std::vector<std::string> shaderFoldersOf(const Scenario& scenario) const override {
    std::set<std::string> folders;
    for (const Variant& variant : scenario.variants) {
      if (const auto folder = settingsOf(variant).shaders) folders.insert(*folder);
    }
    return {folders.begin(), folders.end()};
  }

  std::vector<shader::UserKernel> userKernelsOf(const Scenario& scenario) const override {
    std::vector<shader::UserKernel> kernels;
    for (const OwnPass& pass :
         ownPassesCodec().decode(Node(scenario.sections["passes"], scenario.name))) {
      const auto usesIt = [&](const Variant& variant) {
        return std::ranges::count(settingsOf(variant).use, pass.name) > 0;
      };
      if (std::ranges::any_of(scenario.variants, usesIt))
        kernels.push_back(
            {pass.name, pass.source, pass.entry.value_or(""), "", {.robust = pass.robust}});
    }
    return kernels;
  }

  std::set<std::string> inputFilesOf(const Scenario& scenario) const override {
    return sceneFilesOf(scenario);
  }
  void checkInputFiles(const Scenario& scenario) const override { checkFiles(scenario); }

  void checkBindings(const Scenario& scenario, const shader::Library& shaders) const override {
    for (const CaseSetup& subject : setupsOf(scenario))
      explosion::checkBindings(subject.setup, shaders);
  }

  std::vector<Check> checks(const Scenario* scenario, const gpu::DeviceInfo& device,
                            const shader::Library& shaders) const override {
    if (scenario) return checksOfVariants(*scenario, device, shaders);
    std::vector<Check> all;
    for (const auto list : {passChecks, apartChecks, schemeChecks, effectChecks, solverChecks,
                            toolChecks, knownAnswers})
      std::ranges::move(list(), std::back_inserter(all));
    if (device.limits.storageBuffers >= buffersOfLevels)
      std::ranges::move(levelChecks(), std::back_inserter(all));
    return all;
  }

  std::vector<Benchmark> benchmarks(const Scenario* scenario, gpu::Device& device,
                                    const std::vector<Grid>& grids,
                                    const std::optional<Profile>& profile,
                                    Progress& progress) const override {
    if (scenario) return benchmarksOfCases(*scenario, device, profile, progress);
    const auto self = [](const Json&) { return workload(); };
    return benchmarksOf({loadScenario("article", self), loadScenario("obstacles", self)}, device,
                        grids, profile, progress);
  }
};

}  // namespace

std::shared_ptr<const Workload> workload() {
  static const auto explosion = std::make_shared<const Explosion>();
  return explosion;
}

}  // namespace pyro::explosion

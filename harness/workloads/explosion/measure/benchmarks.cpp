#include "explosion/measure/benchmarks.hpp"

#include <set>

#include "explosion/cases/case_builder.hpp"
#include "explosion/cases/survey.hpp"

namespace pyro::explosion {
namespace {

// Runs a frame from the common state up to the kernel's first dispatch, and repeats that one.
Load loadOfKernel(CaseBuilder& builder, const CaseSetup& subject, const std::string& kernel) {
  const Snapshot& common = builder.commonState(subject);
  const std::shared_ptr<Simulation> simulation = builder.simulation(subject);
  const auto target = std::make_shared<frame::Dispatch>();
  const auto prepare = [=, &common] {
    const auto untilTarget = [&](const frame::Command& command) {
      const auto* dispatch = std::get_if<frame::Dispatch>(&command.operation);
      if (!target->module && dispatch && dispatch->name == kernel) *target = *dispatch;
      return !target->module || !dispatch;
    };
    *target = {};
    common.restore(simulation->world());
    simulation->stream().watched(untilTarget, [&] { simulation->frame(); });
    if (target->module) return;
    // Emitters are active only at the start.
    simulation->world().step = 0;
    simulation->stream().watched(untilTarget, [&] { simulation->frame(); });
  };
  prepare();
  return {[=] { simulation->stream().run(*target); }, static_cast<double>(target->bytes), prepare};
}

Load loadOfSolver(CaseBuilder& builder, const CaseSetup& subject) {
  const Snapshot& common = builder.commonState(subject);
  const std::shared_ptr<Simulation> simulation = builder.simulation(subject);
  World& world = simulation->world();
  common.restore(simulation->world());
  simulation->step();
  Load load{[simulation, &world] { world.solver.solve(world.launch); }, 0,
            [&] { world.solver.pressure().importFrom(world.launch, common.image("pressure")); }};
  for (const gpu::Span& span : simulation->stream().timed(gpu::Granularity::whole, load.record))
    load.amount += static_cast<double>(span.bytes);
  return load;
}

class BenchmarkList {
 public:
  BenchmarkList(gpu::Device& device, const MeasureSettings& measure,
                const std::optional<Profile>& profile, Progress& progress)
      : builder_(std::make_shared<CaseBuilder>(device, measure, profile)), progress_(progress) {}

  void addKernels(CaseSetup subject, const std::string& suffix) {
    // The textbook's kernels have the names of the tuned ones, and no search space.
    std::set<std::pair<std::string, bool>> seen;
    std::set<std::string> names;
    for (const Alternative& alternative : alternativesTo(subject.setup.settings)) {
      subject.setup.settings = alternative.settings;
      if (!fits(subject)) continue;
      for (const KernelUse& use : kernelsOf(builder_->device(), subject.setup)) {
        const std::string& name = use.kernel.name;
        if (!seen.emplace(name, use.kernel.space.groups.empty()).second) continue;
        const std::string variety = names.insert(name).second ? "" : "-" + alternative.change;
        all.push_back({fmt::format("kernel/{}{}{}", name, variety, suffix), "bytes",
                       [=, builder = builder_] { return loadOfKernel(*builder, subject, name); }});
      }
    }
  }

  void addCase(const CaseSetup& subject) {
    if (!fits(subject)) return;
    for (const KernelUse& use : kernelsOf(builder_->device(), subject.setup)) {
      all.push_back(
          {fmt::format("kernel/{}/{}/{}", use.kernel.name, subject.variant, gridName(subject.grid)),
           "bytes",
           [=, builder = builder_] { return loadOfKernel(*builder, subject, use.kernel.name); }});
    }
  }

  void addSolvers(CaseSetup subject, const std::string& suffix) {
    Settings& settings = subject.setup.settings;
    for (size_t solver = 0; solver < choicesOf(Solver{}).size(); ++solver) {
      for (const SolverImpl impl : {SolverImpl::textbook, SolverImpl::tuned}) {
        settings.solver = static_cast<Solver>(solver);
        settings.solverImpl = impl;
        if (settings.whyUnsupported() || !fits(subject)) continue;
        all.push_back({fmt::format("solver/{}-{}{}", nameOf(settings.solver), nameOf(impl), suffix),
                       "bytes",
                       [=, builder = builder_] { return loadOfSolver(*builder, subject); }});
      }
    }
  }

  std::vector<Benchmark> all;

 private:
  bool fits(const CaseSetup& subject) {
    const auto whyNot = fitOf(subject.setup, builder_->device().info()).whyNot;
    const std::string what =
        nameOf(subject.setup.settings.precision) + " at " + gridName(subject.setup.grid);
    if (whyNot && reported_.insert(what).second)
      progress_.notice(fmt::format("skipping some of {}: {}", what, *whyNot));
    return !whyNot;
  }

  std::shared_ptr<CaseBuilder> builder_;
  Progress& progress_;
  std::set<std::string> reported_;
};

}  // namespace

std::vector<Benchmark> benchmarksOf(const std::vector<Scenario>& scenarios, gpu::Device& device,
                                    const std::vector<Grid>& grids,
                                    const std::optional<Profile>& profile, Progress& progress) {
  BenchmarkList list(device, {}, profile, progress);
  for (const Grid grid : grids) {
    for (const Scenario& scenario : scenarios) {
      CaseSetup base = setupOf({.grid = grid, .settings = Json::object()}, scenario);
      const std::string mark = base.setup.scene.obstacles.empty() ? "" : "+obstacles";
      base.stateKey = gridName(grid) + mark;
      base.setup.frameSize = Setup{}.frameSize;
      for (const Precision precision : {Precision::fp32, Precision::fp16}) {
        if (precision == Precision::fp16 && !device.info().whyNoFp16.empty()) continue;
        base.setup.settings.precision = precision;
        const std::string suffix = fmt::format("{}/{}/{}", mark, nameOf(precision), gridName(grid));
        list.addKernels(base, suffix);
        list.addSolvers(base, suffix);
      }
    }
  }
  return list.all;
}

std::vector<Benchmark> benchmarksOfCases(const Scenario& scenario, gpu::Device& device,
                                         const std::optional<Profile>& profile,
                                         Progress& progress) {
  BenchmarkList list(device, scenario.measure, profile, progress);
  for (const CaseSetup& subject : setupsOf(scenario)) list.addCase(subject);
  return list.all;
}

}  // namespace pyro::explosion

#include "bench/micro.hpp"

#include <benchmark/benchmark.h>

#include <set>

#include "base/error.hpp"
#include "base/filter.hpp"
#include "bench/ceilings.hpp"
#include "bench/survey.hpp"
#include "bench/workbench.hpp"
#include "scenario/document.hpp"

namespace pyro::bench {
namespace {

// Google Benchmark 1.8 renamed this member, and made the unit of --benchmark_min_time mandatory.
template <class Run>
constexpr bool wantsTimeUnit = requires(Run run) {
  run.skipped;
};

// Times batches of `record`, each after `prepare`. Errors are thrown, because SkipWithError aborts
// version 1.7.1 under --benchmark_repetitions.
void timeBatches(benchmark::State& state, gpu::Device& device, const std::function<void()>& prepare,
                 const std::function<void()>& record) {
  prepare();
  record();
  device.wake();
  const auto batch = std::min<benchmark::IterationCount>(state.max_iterations, 32);
  while (state.KeepRunningBatch(batch)) {
    prepare();
    const auto spans = device.stream().timed(gpu::Granularity::whole, [&] {
      for (benchmark::IterationCount i = 0; i < batch; ++i) record();
    });
    state.SetIterationTime(totalMs(spans) / 1e3);
    if (spans.empty()) continue;
    if (const auto registers = spans.front().usage.registers)
      state.counters["registers"] = *registers;
  }
}

class Suite {
 public:
  Suite(gpu::Device& device, const std::optional<Profile>& profile, Progress& progress)
      : device_(device), workbench_(device, {}, profile), progress_(progress) {
    if (device.info().whyNoFp16.empty()) precisions_.push_back(Precision::fp16);
  }

  void addCeilings() {
    addCeiling("buffer_copy", "bytes",
               [&](gpu::Arena& arena) { return bufferCopy(device_, arena); });
    addCeiling("dispatch", "items",
               [&](gpu::Arena& arena) { return emptyDispatches(device_, arena); });
    for (const Precision precision : precisions_) {
      const std::string suffix = "/" + nameOf(precision);
      addCeiling("image_copy" + suffix, "bytes",
                 [=, this](gpu::Arena& arena) { return imageCopy(device_, arena, precision); });
      addCeiling("trilinear" + suffix, "items", [=, this](gpu::Arena& arena) {
        return trilinearSamples(device_, arena, precision);
      });
      if (precision == Precision::fp16 && !device_.info().fp16Arithmetic) continue;
      addCeiling("arithmetic" + suffix, "items",
                 [=, this](gpu::Arena& arena) { return arithmetic(device_, arena, precision); });
    }
  }

  void addGrid(Grid grid) {
    for (const std::string scenarioName : {"article", "obstacles"}) {
      const Scenario scenario = loadScenario(scenarioName);
      const std::string mark = scenario.scene.obstacles.empty() ? "" : "+obstacles";
      for (const Precision precision : precisions_) {
        const Case base{.setup = {grid, scenario.scene, scenario.render, {.precision = precision}},
                        .stateKey = gridName(grid) + mark,
                        .scenarioRender = scenario.render};
        const std::string suffix = fmt::format("{}/{}/{}", mark, nameOf(precision), gridName(grid));
        addKernels(base, suffix);
        addSolvers(base, suffix);
      }
    }
  }

 private:
  template <class Body>
  static void add(const std::string& name, const Body& body) {
    benchmark::RegisterBenchmark(name.c_str(), body)
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
  }

  static void countRate(benchmark::State& state, const std::string& unit, double each) {
    state.counters[unit + "_per_second"] = {each * static_cast<double>(state.iterations()),
                                            benchmark::Counter::kIsRate};
  }

  void addCeiling(const std::string& name, const std::string& unit,
                  const std::function<Load(gpu::Arena&)>& make) {
    add("ceiling/" + name, [=, this](benchmark::State& state) {
      gpu::Arena arena(device_);
      const Load load = make(arena);
      timeBatches(
          state, device_, [] {}, load.record);
      countRate(state, unit, load.amount);
    });
  }

  bool fits(const Case& subject) {
    const auto whyNot = fitOf(subject.setup, device_.info()).whyNot;
    const std::string what =
        nameOf(subject.setup.settings.precision) + " at " + gridName(subject.setup.grid);
    if (whyNot && reported_.insert(what).second)
      progress_.notice(fmt::format("skipping some of {}: {}", what, *whyNot));
    return !whyNot;
  }

  void addKernels(Case subject, const std::string& suffix) {
    std::set<const gpu::Kernel*> seen;
    std::set<std::string_view> names;
    for (const Alternative& alternative : alternativesTo(subject.setup.settings)) {
      subject.setup.settings = alternative.settings;
      if (!fits(subject)) continue;
      for (const gpu::Dispatch& dispatch : kernelsOf(device_, subject.setup)) {
        const gpu::Kernel* kernel = dispatch.kernel;
        if (!seen.insert(kernel).second) continue;
        const std::string variety =
            names.insert(kernel->name).second ? "" : "-" + alternative.change;
        add(fmt::format("kernel/{}{}{}", kernel->name, variety, suffix),
            [=, this](benchmark::State& state) { timeKernel(state, subject, kernel); });
      }
    }
  }

  // Runs a frame from the common state up to the kernel's first dispatch, then repeats that.
  void timeKernel(benchmark::State& state, const Case& subject, const gpu::Kernel* kernel) {
    const sim::Snapshot& common = workbench_.commonState(subject);
    const auto simulation = workbench_.simulation(subject);
    gpu::Stream& stream = device_.stream();
    std::optional<gpu::Dispatch> target;
    const auto untilTarget = [&](const gpu::Dispatch& dispatch) {
      if (!target && dispatch.kernel == kernel) target = dispatch;
      return !target;
    };
    const auto prepare = [&] {
      simulation->restore(common);
      target.reset();
      stream.watched(untilTarget, [&] { simulation->frame(); });
      if (target) return;
      // Emitters are active only at the start.
      simulation->world().step = 0;
      stream.watched(untilTarget, [&] { simulation->frame(); });
    };
    timeBatches(state, device_, prepare, [&] { stream.dispatch(target.value()); });
    countRate(state, "bytes", static_cast<double>(target.value().bytes));
  }

  void addSolvers(Case subject, const std::string& suffix) {
    Settings& settings = subject.setup.settings;
    for (size_t solver = 0; solver < choicesOf(Solver{}).size(); ++solver) {
      for (const SolverImpl impl : {SolverImpl::textbook, SolverImpl::tuned}) {
        settings.solver = static_cast<Solver>(solver);
        settings.solverImpl = impl;
        if (!fits(subject)) continue;
        add(fmt::format("solver/{}-{}{}", nameOf(settings.solver), nameOf(impl), suffix),
            [=, this](benchmark::State& state) { timeSolver(state, subject); });
      }
    }
  }

  void timeSolver(benchmark::State& state, const Case& subject) {
    const sim::Snapshot& common = workbench_.commonState(subject);
    const auto simulation = workbench_.simulation(subject);
    sim::World& world = simulation->world();
    simulation->restore(common);
    simulation->step();
    const auto solve = [&] { world.solver.solve(world.launch); };
    timeBatches(
        state, device_, [&] { world.solver.pressure().importFrom(world.launch, common.pressure); },
        solve);
    const auto spans = device_.stream().timed(gpu::Granularity::whole, solve);
    double bytes = 0;
    for (const gpu::Span& span : spans) bytes += static_cast<double>(span.bytes);
    countRate(state, "bytes", bytes);
  }

  gpu::Device& device_;
  Workbench workbench_;
  Progress& progress_;
  std::vector<Precision> precisions_{Precision::fp32};
  std::set<std::string> reported_;
};

}  // namespace

void initializeMicro(const std::vector<std::string>& flags) {
  // GPU times are steady, so the default of half a second each would only be slow.
  const std::string unit = wantsTimeUnit<benchmark::BenchmarkReporter::Run> ? "s" : "";
  // Static, because the library keeps the program's name.
  static std::vector<std::string> words;
  words = {"pyrobench micro", "--benchmark_min_time=0.02" + unit};
  for (const std::string& flag : flags) {
    // The library answers these with its usage and exit code 0.
    if (wholeMatch("--benchmark_(out_)?format(?!=(json|csv|console)$).*")(flag)) {
      throw InputError("{}: the formats are console, json and csv", flag);
    }
    // Either version takes seconds with or without their unit.
    const bool seconds = wholeMatch("--benchmark_min_time=[0-9.e-]+s?")(flag);
    words.push_back(seconds ? flag.substr(0, flag.find_last_not_of('s') + 1) + unit : flag);
  }
  std::vector<char*> pointers;
  pointers.reserve(words.size());
  for (std::string& word : words) pointers.push_back(word.data());
  int count = static_cast<int>(pointers.size());
  benchmark::Initialize(&count, pointers.data());
  if (count > 1)
    throw InputError("micro: {} is no flag of pyrobench or of Google Benchmark", pointers[1]);
}

void runMicro(gpu::Device& device, const std::vector<Grid>& grids,
              const std::optional<Profile>& profile, Progress& progress) {
  benchmark::AddCustomContext("device", device.info().name);
  benchmark::AddCustomContext("driver", device.info().driver);
  Suite suite(device, profile, progress);
  suite.addCeilings();
  for (const Grid grid : grids) suite.addGrid(grid);
  const size_t matched = benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  if (matched == 0)
    throw InputError("no benchmark matches the filter; --benchmark_list_tests lists them");
}

}  // namespace pyro::bench

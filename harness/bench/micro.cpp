#include "bench/micro.hpp"

#include <benchmark/benchmark.h>

#include "base/error.hpp"
#include "base/filter.hpp"
#include "base/scope_exit.hpp"
#include "bench/ceilings.hpp"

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

void registerBenchmark(gpu::Device& device, const Benchmark& each) {
  const auto body = [&device, each](benchmark::State& state) {
    const Load load = each.make();
    timeBatches(state, device, load.prepare, load.record);
    state.counters[each.unit + "_per_second"] = {
        load.amount * static_cast<double>(state.iterations()), benchmark::Counter::kIsRate};
  };
  benchmark::RegisterBenchmark(each.name.c_str(), body)
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond);
}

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

void runMicro(gpu::Device& device, const std::vector<Benchmark>& benchmarks) {
  benchmark::AddCustomContext("device", device.info().name);
  benchmark::AddCustomContext("driver", device.info().driver);
  // The library would keep them, and the memory that they hold, until the device is gone.
  const ScopeExit forget([] { benchmark::ClearRegisteredBenchmarks(); });
  for (const Benchmark& each : ceilingBenchmarks(device)) registerBenchmark(device, each);
  for (const Benchmark& each : benchmarks) registerBenchmark(device, each);
  const size_t matched = benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  if (matched == 0)
    throw InputError("no benchmark matches the filter; --benchmark_list_tests lists them");
}

}  // namespace pyro::bench

#include "explain/explainer.hpp"

#include <fmt/core.h>

#include "base/journal.hpp"
#include "base/text.hpp"
#include "bench/timing.hpp"
#include "explain/sentences.hpp"
#include "record/folder.hpp"
#include "scenario/document.hpp"

namespace pyro::explain {
namespace {

Codec<Job> explainJobCodec(const FindWorkload& find = {}) {
  using namespace codec;
  return object<Job>({key("scenario", &Job::scenario, scenarioWithFolderCodec(find)),
                      key("profile", &Job::profile, optional(profileCodec())),
                      key("lanes", &Job::lanes, optional(integer(1))),
                      key("lines", &Job::wantsLines, flag())});
}

Json outcomeOf(const std::string& name, Status status, const std::string& reason) {
  return JsonObject{{"case", name}, {"status", nameOf(status)}, {"reason", reason}};
}

// A count is whole, although its estimate from a sample need not be.
Json whole(double count) {
  return static_cast<uint64_t>(std::round(count));
}

Json recordOf(const std::string& pass, const trace::Counts& counts) {
  const auto mean = [](const trace::Mean& each) {
    return each.value() ? Json(std::round(*each.value() * 1e3) / 1e3) : Json();
  };
  return JsonObject{{"pass", pass},
                    {"flops", whole(counts.flops)},
                    {"bytes_read", whole(counts.bytesRead)},
                    {"bytes_written", whole(counts.bytesWritten)},
                    {"samples", whole(counts.samples)},
                    {"sectors_per_request", mean(counts.sectorsPerRequest)},
                    {"bank_ways", mean(counts.bankWays)},
                    {"active_lanes", mean(counts.activeLanes)}};
}

class Explainer {
 public:
  Explainer(gpu::Device& device, Job job) : device_(device), job_(std::move(job)) {
    offerProfile(*session_, job_.profile);
  }

  Json explain(const std::string& name) {
    const Case& subject = *findNamed(cases_, name);
    auto whyNot = fitOf(subject, job_.scenario, device_.info(), device_.shaders()).whyNot;
    if (!whyNot) whyNot = session_->whyBusy(subject);
    if (whyNot) return outcomeOf(name, Status::skipped, *whyNot);
    const std::vector<PassTime> times = timer_.time(*session_, subject, 0).passes;

    const std::unique_ptr<Instance> instance =
        dynamic_cast<FrameSession&>(*session_).build(subject);
    const trace::Frame frame = instance->frameToTrace();
    frame.prepare();
    frame.record();
    instance->keepResults();
    frame.prepare();
    frame.record();
    const bool repeats = !instance->differenceFromKept();
    trace::Findings findings =
        trace::countAndFindFaults(device_, frame, machine_.lanes, job_.wantsLines);
    // A race or a stray access is reason enough for other results.
    const auto difference =
        repeats && findings.faults.empty() ? instance->differenceFromKept() : std::nullopt;
    if (difference)
      return outcomeOf(
          name, Status::failed,
          "the instrumented shaders give other results, so their counts are not trusted: " +
              *difference +
              (findings.gaps.empty()
                   ? ""
                   : ". Not covered: " + join({findings.gaps.begin(), findings.gaps.end()}, "; ")));
    if (!repeats)
      findings.gaps.insert(
          "whether the instrumented shaders give the same results, since two frames without them "
          "differ");
    return resultOf(name, times, findings);
  }

 private:
  Json resultOf(const std::string& name, const std::vector<PassTime>& times,
                const trace::Findings& findings) const {
    Json result = outcomeOf(name, Status::ok, "");
    result.update(JsonObject{{"ceilings", JsonObject{{"copy_gb_per_s", machine_.copyGbPerS},
                                                     {"fp32_gflops", machine_.fp32Gflops},
                                                     {"lanes", machine_.lanes}}},
                             {"passes", JsonArray()},
                             {"lines", JsonArray()},
                             {"faults", JsonArray()},
                             {"gaps", findings.gaps},
                             {"listings", findings.listings}});
    for (const PassTime& time : times) {
      if (findings.passes.contains(time.pass)) addPass(time, findings.passes.at(time.pass), result);
    }
    for (const trace::Fault& fault : findings.faults) {
      result["faults"].push_back(JsonObject{{"pass", fault.pass},
                                            {"file", fault.place.file},
                                            {"line", fault.place.line},
                                            {"kind", nameOf(fault.kind)},
                                            {"detail", fault.deed}});
    }
    return result;
  }

  void addPass(const PassTime& time, const trace::PassCounts& pass, Json& result) const {
    const Verdict verdict = judge(pass, time.ms, machine_);
    const Limits limits(pass.total(), pass.touchedBytes, machine_);
    Json record = recordOf(time.pass, pass.total());
    record.update(JsonObject{{"ms", time.ms},
                             {"bound", nameOf(verdict.bound)},
                             {"limit_ms", verdict.limitMs},
                             {"touched_bytes", whole(pass.touchedBytes)},
                             {"memory_ms", limits.memory},
                             {"arithmetic_ms", limits.floats},
                             {"instructions_ms", limits.instructions},
                             {"filtering_ms", limits.filtering},
                             {"shared_memory_ms", limits.sharedMemory},
                             {"dispatches_ms", verdict.dispatchesMs},
                             {"registers", time.registers},
                             {"spills", time.spills},
                             {"error", pass.error()},
                             {"verdict", describe(verdict, pass, time, machine_)}});
    result["passes"].push_back(record);
    for (const auto& [place, share] : std::map(verdict.shares.begin(), verdict.shares.end())) {
      const trace::Counts& counts = pass.lines.at(place);
      Json line = recordOf(time.pass, counts);
      line.update(JsonObject{{"file", place.file},
                             {"line", place.line},
                             {"executions", whole(counts.executions)},
                             {"share", share}});
      result["lines"].push_back(line);
    }
  }

  gpu::Device& device_;
  Job job_;
  Machine machine_{
      bench::measureCeilings(device_), bench::measureOtherCeilings(device_),
      device_.info().processors,
      static_cast<size_t>(job_.lanes.value_or(std::max(device_.info().subgroupSize, 1)))};
  std::vector<Case> cases_ = expandCases(job_.scenario);
  std::unique_ptr<Session> session_ = workloadOf(job_.scenario).open(device_, job_.scenario);
  bench::RoundTimer timer_{device_, job_.scenario};
};

// For each claim on bounds, the cases that it may be tested on.
std::vector<CaseRecord*> casesOfClaims(Run& run) {
  std::vector<CaseRecord*> wanted;
  for (const Claim& claim : run.header.scenario.claims) {
    if (claim.metric != common_metric::memoryBoundShare) continue;
    for (const std::optional<std::string>& variant : {claim.of, claim.over}) {
      std::vector<CaseRecord*> own;
      for (CaseRecord& record : run.cases) {
        if (record.subject.variant == variant && record.isTimed() &&
            claim.grid.value_or(record.subject.grid) == record.subject.grid)
          own.push_back(&record);
      }
      // A claim on one variant that names no grid is tested at the largest.
      std::ranges::sort(own, std::greater(),
                        [](const CaseRecord* each) { return cellCount(each->subject.grid); });
      if (!claim.over && !claim.growth && !own.empty()) own.resize(1);
      for (CaseRecord* each : own) {
        if (each->capture && !each->capture->memoryBoundShare &&
            std::ranges::count(wanted, each) == 0)
          wanted.push_back(each);
      }
    }
  }
  return wanted;
}

}  // namespace

JsonArray explainCases(const Job& job, const std::vector<Case>& cases,
                       const gpu::DeviceOptions& options, const gpu::DeviceInfo& device,
                       Progress& progress) {
  JsonArray results;
  bench::Batch batch{
      .kind = bench::WorkerKind::explanations, .job = explainJobCodec().write(job), .attempts = 1};
  for (const Case& subject : cases) batch.items.emplace_back(subject.name);
  batch.began = [&](size_t item) {
    progress.update(static_cast<double>(item) / static_cast<double>(cases.size()),
                    "explaining " + cases[item].name);
  };
  batch.finished = [&](size_t /*item*/, const Json& result) { results.push_back(result); };
  batch.failed = [&](size_t item, const std::string& cause, bool /*hung*/) {
    results.push_back(outcomeOf(cases[item].name, Status::failed, cause));
  };
  bench::runBatch(batch, options, device);
  return results;
}

bench::ItemHandler makeExplainHandler(gpu::Device& device, const Json& job,
                                      const FindWorkload& find) {
  const auto explainer =
      std::make_shared<Explainer>(device, explainJobCodec(find).decode(Node(job, "job")));
  return [explainer](const Json& item, const bench::SendNote& /*send*/) {
    return explainer->explain(item.get<std::string>());
  };
}

void measureClaimedBounds(Run& run, const gpu::DeviceOptions& options,
                          const gpu::DeviceInfo& device, Progress& progress) {
  // A processor's caches and its few threads make such a share mean nothing.
  if (device.isSoftware() || run.workload().runsPrograms) return;
  const std::vector<CaseRecord*> records = casesOfClaims(run);
  std::vector<Case> cases;
  for (const CaseRecord* record : records) cases.push_back(record->subject);
  const JsonArray results =
      explainCases({run.header.scenario, run.header.profile, std::nullopt, false}, cases, options,
                   device, progress);
  for (size_t i = 0; i < results.size(); ++i) {
    const Json& passes = memberOf(results[i], "passes");
    if (passes.empty()) {
      progress.notice(fmt::format("the bounds of {} are not known: {}", cases[i].name,
                                  results[i]["reason"].get<std::string>()));
      continue;
    }
    const auto bound = std::ranges::count_if(
        passes, [](const Json& each) { return each["bound"] == nameOf(Bound::memory); });
    Entry entry{cases[i].name, records[i]->capture};
    entry.capture.value().memoryBoundShare =
        static_cast<double>(bound) / static_cast<double>(passes.size());
    Journal(journalPath(run.folder)).append(entryCodec(run.workload()).write(entry));
    records[i]->add(std::move(entry));
  }
}

}  // namespace pyro::explain

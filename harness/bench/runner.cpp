#include "bench/runner.hpp"

#include <fmt/core.h>

#include "base/embedded.hpp"
#include "base/journal.hpp"
#include "base/random.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "bench/ceilings.hpp"
#include "bench/timing.hpp"
#include "record/folder.hpp"
#include "record/own_files.hpp"
#include "record/stopping_rule.hpp"
#include "scenario/document.hpp"

namespace pyro::bench {
namespace {

using namespace codec;

// Round 0 is the capture.
constexpr int captureRound = 0;

struct CaseJob {
  Scenario scenario;
  std::optional<Profile> profile;
  std::string folder;
  int round = captureRound;
  std::string filter;
};

Codec<CaseJob> jobCodec(const FindWorkload& find = {}) {
  return object<CaseJob>({
      key("scenario", &CaseJob::scenario, scenarioWithFolderCodec(find)),
      key("profile", &CaseJob::profile, optional(profileCodec())),
      key("folder", &CaseJob::folder, text()),
      key("round", &CaseJob::round, integer()),
      key("filter", &CaseJob::filter, text()),
  });
}

// Indices of the cases, in groups that share a common state.
std::vector<std::vector<size_t>> groupsOf(const std::vector<CaseRecord>& cases) {
  std::map<std::string, size_t> slots;
  std::vector<std::vector<size_t>> groups;
  for (size_t i = 0; i < cases.size(); ++i) {
    const auto [slot, added] = slots.try_emplace(cases[i].subject.stateKey, groups.size());
    if (added) groups.emplace_back();
    groups[slot->second].push_back(i);
  }
  return groups;
}

class Runner {
 public:
  Runner(Run& run, const gpu::DeviceOptions& options, const gpu::DeviceInfo& device,
         Progress& progress, const std::vector<std::string>& retimed)
      : run_(run),
        options_(options),
        device_(device),
        progress_(progress),
        journal_(journalPath(run.folder)) {
    for (CaseRecord& record : run_.cases) {
      record.transientFailure.reset();
      if (std::ranges::count(retimed, record.subject.name) > 0)
        fewestRounds_[&record] =
            roundsAfterRetiming(static_cast<int>(record.rounds.size()), measure());
      if (const auto fault = fileFault(run_.folder, record)) {
        progress_.notice(*fault + "; capturing the case again");
        record.capture.reset();
      }
      for (int round = captureRound; round <= measure().rounds; ++round) {
        if (needs(record, round)) remaining_ += costOf(record, round);
      }
    }
  }

  bool wantsMore(const CaseRecord& record) const {
    const auto fewest = fewestRounds_.find(&record);
    return wantsAnotherRound(record, measure()) ||
           (fewest != fewestRounds_.end() && record.status() == Status::ok &&
            std::ssize(record.rounds) < fewest->second);
  }

  // Captures time nothing. While one worker judges a case's results, another keeps the GPU busy.
  void takeCaptures() {
    std::vector<std::vector<size_t>> groups = groupsOf(run_.cases);
    const size_t workers = groups.size() > 1 ? workersForCaptures() : 1;
    if (workers == 1) return takeRound(captureRound);
    const auto costOfAll = [&](const std::vector<size_t>& indices) {
      double cost = 0;
      for (const size_t index : indices) cost += costOf(run_.cases[index], captureRound);
      return cost;
    };
    std::ranges::stable_sort(groups, std::greater(), costOfAll);
    std::vector<std::vector<size_t>> shares(workers);
    for (const std::vector<size_t>& group : groups)
      std::ranges::copy(group,
                        std::back_inserter(*std::ranges::min_element(shares, {}, costOfAll)));
    std::vector<Batch> batches;
    for (const std::vector<size_t>& share : shares) batches.push_back(batchOf(share, captureRound));
    std::erase_if(batches, [](const Batch& each) { return each.items.empty(); });
    runTogether(batches, workers, options_, device_);
  }

  void takeRound(int round) {
    runBatch(batchOf(roundOrder(run_.cases, round), round), options_, device_);
  }

 private:
  size_t workersForCaptures() const {
    const auto isOpen = [&](const CaseRecord& each) { return needs(each, captureRound); };
    if (run_.workload().runsPrograms || device_.isSoftware() ||
        std::ranges::none_of(run_.cases, isOpen))
      return 1;
    // Each worker makes its own references, so a third would only repeat work.
    size_t workers = 2;
    const Scenario& scenario = run_.header.scenario;
    const shader::Library shaders(options_.shaders);
    // A case of another shard may be a reference.
    for (const Case& subject : filterCases(expandCases(scenario), run_.header.filter)) {
      const Fit fit = fitOf(subject, scenario, device_, shaders);
      const uint64_t bytes = fit.deviceBytes + fit.mostEngineBytes.value_or(0);
      // A workload's outputs are judged on the host, beside those of its reference.
      const uint64_t onHost = fit.hostBytes + (run_.workload().keepsOutputs ? 4 * bytes : 0);
      workers = std::min(workers, roomForWorkers(bytes, onHost, device_));
    }
    return workers;
  }

  // For those of the cases that still need this round.
  Batch batchOf(const std::vector<size_t>& cases, int round) {
    std::vector<CaseRecord*> records;
    Batch batch{WorkerKind::cases, jobCodec().write({run_.header.scenario, run_.header.profile,
                                                     run_.folder, round, run_.header.filter})};
    for (const size_t index : cases) {
      if (!needs(run_.cases[index], round)) continue;
      records.push_back(&run_.cases[index]);
      batch.items.emplace_back(JsonObject{{"case", records.back()->subject.name}});
      if (const auto& capture = records.back()->capture; capture && run_.workload().runsPrograms)
        batch.items.back()["outputs"] = list(outputRecordCodec()).write(capture->outputs);
    }
    // A program that fails only now and then must not pass.
    if (run_.workload().runsPrograms) batch.attempts = 1;
    // What ended the first attempt may have been a shader of the case that it is compared with.
    batch.changeForRetry = [](Json& item) { item["alone"] = true; };
    std::string phase =
        round == captureRound ? "capture" : fmt::format("round {}/{}", round, measure().rounds);
    if (round > measure().rounds) {
      phase = fmt::format("round {}, for {}:", round, counted(records.size(), "case"));
      for (const CaseRecord* record : records) remaining_ += costOf(*record, round);
    }
    batch.began = [this, records, phase](size_t item) {
      progress_.update(done_ / (done_ + remaining_), phase + " " + records[item]->subject.name);
    };
    batch.finished = [this, records, round](size_t item, const Json& result) {
      note(*records[item], round, entryCodec_.decode(Node(result, "worker")));
    };
    batch.failed = [this, records, round](size_t item, const std::string& cause, bool /*hung*/) {
      note(*records[item], round,
           {.caseName = records[item]->subject.name,
            .transientFailure = TransientFailure{Status::failed, cause}});
    };
    return batch;
  }

  const MeasureSettings& measure() const { return run_.header.scenario.measure; }

  bool needs(const CaseRecord& record, int round) const {
    if (record.transientFailure) return false;
    if (!record.capture) return true;
    return round != captureRound && !record.hasRound(round) && wantsMore(record);
  }

  double costOf(const CaseRecord& record, int round) const {
    const int simulated = lastStepOf(measure(), run_.header.scenario.capture);
    return run_.workload().estimatedCost(record.subject) *
           (round == captureRound ? simulated : 2 * measure().steps + 1);
  }

  void note(CaseRecord& record, int round, Entry entry) {
    journal_.append(entryCodec_.write(entry));
    record.add(std::move(entry));
    done_ += costOf(record, round);
    remaining_ -= costOf(record, round);
    if (record.status() == Status::ok) return;
    progress_.notice(
        fmt::format("{} {}: {}", record.subject.name, nameOf(record.status()), record.reason()));
    for (int later = round + 1; later <= measure().rounds; ++later) {
      if (!record.hasRound(later)) remaining_ -= costOf(record, later);
    }
  }

  Run& run_;
  const gpu::DeviceOptions& options_;
  const gpu::DeviceInfo& device_;
  Progress& progress_;
  Journal journal_;
  Codec<Entry> entryCodec_ = entryCodec(run_.workload());
  std::map<const CaseRecord*, int> fewestRounds_;  // of the cases that are timed again
  double done_ = 0;
  double remaining_ = 0;
};

// A worker's side of a round.
class CaseMeasurer {
 public:
  CaseMeasurer(gpu::Device& device, CaseJob job) : device_(device), job_(std::move(job)) {
    offerProfile(*session_, job_.profile);
  }

  Json measure(const Node& item) {
    const std::string name = text().decode(item.member("case"));
    if (item.has("outputs"))
      dynamic_cast<ProgramSession&>(*session_).expectOutputs(
          list(outputRecordCodec()).decode(item.member("outputs")), job_.folder);
    const Case& subject = *std::ranges::find(cases_, name, &Case::name);
    const Fit fit = fitOf(subject, job_.scenario, device_.info(), device_.shaders());
    Entry entry{name};
    if (fit.whyNot && fitsOnceFree(subject)) {
      entry.transientFailure = {Status::skipped, *fit.whyNot};
    } else if (fit.whyNot) {
      entry.capture = {
          .status = Status::skipped, .reason = *fit.whyNot, .memoryMib = toMib(fit.engineBytes)};
    } else if (const auto busy = session_->whyBusy(subject)) {
      entry.transientFailure = {Status::skipped, *busy};
    } else if (job_.round == captureRound) {
      const WriteWatch recording = files_.record();
      entry.capture = session_->capture(subject, job_.folder, item.has("alone"));
      if (!entry.capture->memoryMib && fit.engineBytes > 0)
        entry.capture->memoryMib = toMib(fit.engineBytes);
    } else {
      entry.round = timer_.time(*session_, subject, job_.round);
    }
    return entryCodec_.write(entry);
  }

 private:
  // Memory that other programs hold, or that a job was not given, may be there at a --resume.
  bool fitsOnceFree(const Case& subject) const {
    gpu::DeviceInfo free = device_.info();
    if (free.memory.bound != gpu::MemoryBound::option) free.memory.bytes = free.heapBytes;
    return !fitOf(subject, job_.scenario, free, device_.shaders()).whyNot;
  }

  gpu::Device& device_;
  CaseJob job_;
  Ledger files_ = ledgerOfRun(job_.folder);
  std::vector<Case> cases_ = expandCases(job_.scenario);
  std::unique_ptr<Session> session_ =
      workloadOf(job_.scenario).open(device_, job_.scenario, job_.filter);
  RoundTimer timer_{device_, job_.scenario};
  Codec<Entry> entryCodec_ = entryCodec(*job_.scenario.workload);
};

}  // namespace

RunHeader describeMachine(const gpu::DeviceOptions& options) {
  gpu::Device device(options);
  const gpu::DeviceInfo& info = device.info();
  RunHeader header;
  header.time = utcNow();
  header.host = hostName();
  header.device = {info.name,
                   info.uuid,
                   info.type,
                   info.vulkanVersion,
                   options.minimalLimits,
                   options.memoryLimitMib,
                   info.vendorId,
                   info.deviceId};
  header.driver = info.driver;
  header.build = {std::string(programVersion()), std::string(programCommit()),
                  hashOfFile(ownProgram())};
  const Ceilings ceilings = measureCeilings(device);
  header.copyGbPerS = ceilings.copyGbPerS;
  header.fp32Gflops = ceilings.fp32Gflops;
  header.fp16Gflops = ceilings.fp16Gflops;
  if (info.whyNoFp16.empty()) {
    const auto describe = [](bool nearest) { return nearest ? "nearest" : "truncates"; };
    header.fp16Rounding = {describe(device.storeRounding().imagesToNearest),
                           describe(device.storeRounding().buffersToNearest)};
  }
  return header;
}

std::vector<size_t> roundOrder(const std::vector<CaseRecord>& cases, int round) {
  std::vector<std::vector<size_t>> groups = groupsOf(cases);
  Random random(static_cast<uint64_t>(round));
  if (round != captureRound) random.shuffle(groups);
  std::vector<size_t> order;
  for (std::vector<size_t>& group : groups) {
    if (round != captureRound) random.shuffle(group);
    order.insert(order.end(), group.begin(), group.end());
  }
  return order;
}

void completeRun(Run& run, const gpu::DeviceOptions& options, const gpu::DeviceInfo& device,
                 Progress& progress, const std::vector<std::string>& retimed) {
  Runner runner(run, options, device, progress, retimed);
  const auto wantsMore = [&](const CaseRecord& record) { return runner.wantsMore(record); };
  runner.takeCaptures();
  for (int round = 1; std::ranges::any_of(run.cases, wantsMore); ++round) runner.takeRound(round);
  weighReferences(run);
}

ItemHandler makeCaseHandler(gpu::Device& device, const Json& job, const FindWorkload& find) {
  const auto measurer =
      std::make_shared<CaseMeasurer>(device, jobCodec(find).decode(Node(job, "job")));
  return [measurer](const Json& item, const SendNote& /*send*/) {
    return measurer->measure(Node(item, "item"));
  };
}

}  // namespace pyro::bench

#pragma once

// What a run records: run.json holds the header, and journal.jsonl an Entry a line.

#include <array>
#include <span>

#include "record/outputs.hpp"
#include "record/profile.hpp"
#include "record/stop.hpp"

namespace pyro {

enum class Status { ok, skipped, diverged, failed };
constexpr auto choicesOf(Status /*tag*/) {
  return std::array{"ok", "skipped", "diverged", "failed"};
}

// By the names of the workload's metrics. One that was not measured has no entry.
using MetricValues = std::map<std::string, double, std::less<>>;
std::optional<double> valueOf(const MetricValues& values, std::string_view metric);

// How far a whole run looks from others, in levels of 255, at the capture step where that is most.
struct Look {
  struct FromVariant {
    std::string variant;
    double error = 0;
  };

  std::optional<double> error;  // from the reference
  std::optional<double> floor;  // of the reference from itself, under the case's rounding
  std::optional<double> errorFinest;
  std::vector<FromVariant> fromVariants;  // those that claims compare it with
};

// A case is unchecked if there is nothing sound to hold it to, or if it could not have failed.
enum class CheckVerdict { pass, fail, unchecked };
constexpr auto choicesOf(CheckVerdict /*tag*/) {
  return std::array{"pass", "fail", "unchecked"};
}

// A capture step.
struct Totals {
  int step = 0;
  MetricValues metrics;
  std::string frameHash;  // of the PNG file
  // How far the frame is from the reference's, and how far rounding alone moves that.
  std::optional<double> distance;
  std::optional<double> floor;
  // The names under references/ of the two frames that the floor lies between, if they are known.
  std::string referenceFrame;
  std::string floorFrame;
};

// What is measured once for a case.
struct Capture {
  Status status = Status::ok;
  std::string reason;
  std::optional<double> memoryMib;
  MetricValues metrics;
  std::vector<Totals> totals;
  // Format 1 stores these three for the explosion, which alone interprets them; see OwnResults.
  std::optional<int> iterationsUsed;
  std::optional<Stop> stop;
  Look look;
  // What the case's own check found. CaseRecord::check() also weighs the other cases of the run.
  std::optional<CheckVerdict> check;
  std::string checkFault;
  std::vector<OutputRecord> outputs;
  // An error of the outputs that is no larger than this is only rounding.
  std::optional<double> roundingError;
  std::optional<double> memoryBoundShare;  // It is measured only for a claim.
};

struct PassTime {
  std::string stage;
  std::string pass;
  double ms = 0;
  double bytes = 0;
  std::optional<int> registers;
  std::optional<int> sharedBytes;
  std::optional<int> spills;
};

// A stretch of the GPU's timeline. Slices follow one another without gaps.
struct Slice {
  int step = 0;
  std::string stage;
  std::string pass;
  std::optional<int> level;
  double ms = 0;
};

struct Telemetry {
  std::optional<int> clockMhz;
  std::optional<int> memoryClockMhz;
  std::optional<int> temperatureC;
  std::optional<double> powerW;
  std::vector<Throttle> throttling;
  std::optional<int> otherProcesses;
  std::optional<int> othersPercent;  // of the time in which those ran

  // On a software device: the processor cores that other programs kept busy.
  std::optional<double> busyCores;

  // A desktop's idle programs are no rivals. Those whose use is unknown may be.
  bool wasShared() const {
    return (othersPercent ? othersPercent > 5 : otherProcesses > 0) || busyCores > 0.25;
  }
  // A GeForce card under load is at its power cap as a matter of routine.
  bool disturbed() const {
    return wasShared() ||
           std::ranges::count(throttling, Throttle::powerCap) < std::ssize(throttling);
  }
};

// One case in one fresh process.
struct Round {
  int number = 0;  // from 1
  std::string uuid;
  std::map<std::string, std::vector<double>, std::less<>> frames;  // milliseconds, by timer
  std::vector<PassTime> passes;                                    // medians over the frames
  std::vector<Slice> timeline;                                     // of the first round only
  std::optional<Telemetry> telemetry;
  int retries = 0;  // after disturbances
  // For each of the frames. Release 1.0 recorded neither.
  std::vector<double> wallMs;
  std::vector<int> counts;  // the workload's `frameCount`
  // Equal in two runs if the same cases were timed before it in this round. Empty if unknown.
  std::string order;

  const std::vector<double>& times(std::string_view timer) const {
    return frames.find(timer)->second;
  }
  bool disturbed() const { return telemetry && telemetry->disturbed(); }
};

// Something that may not happen again, so --resume retries it.
struct TransientFailure {
  Status status = Status::failed;  // or skipped, when others held the memory
  std::string reason;
};

struct Entry {
  std::string caseName;
  std::optional<Capture> capture{};
  std::optional<Round> round{};
  std::optional<TransientFailure> transientFailure{};
};

struct DeviceRecord {
  std::string name;
  std::string uuid;
  DeviceType type = DeviceType::other;
  std::string vulkanVersion;
  bool minimalLimits = false;
  std::optional<int> memoryLimitMib;
  std::optional<int> vendorId;
  std::optional<int> deviceId;

  GpuModel model() const { return {name, vendorId, deviceId}; }
  bool isSoftware() const { return type == DeviceType::software; }
};

struct BuildRecord {
  std::string version;
  std::string commit;
  std::string programHash;
};

// What a plain FP16 store does: "nearest" or "truncates".
struct StoreRecord {
  std::string images;
  std::string buffers;
};

using Labels = std::map<std::string, std::string>;

struct RunHeader {
  std::string id;
  std::vector<std::string> mergedIds;
  std::string time;
  std::string host;
  std::vector<std::string> commandLine;
  DeviceRecord device;
  std::string driver;
  BuildRecord build;
  std::string shaderHash;
  std::optional<StoreRecord> fp16Rounding;
  double copyGbPerS = 0;
  std::optional<double> fp32Gflops;
  std::optional<double> fp16Gflops;
  std::optional<Profile> profile;
  std::string filter;
  std::optional<Shard> shard;
  std::vector<std::string> caseNames;
  Scenario scenario;
  Labels labels;
  std::map<std::string, std::string> kernelHashes;  // release 1.0 stored none
  std::map<std::string, std::string>
      formHashes;  // of the compiled forms of the scenario's own kernels
  // The scenario's files that are no shaders, by their paths, and where those start from.
  std::map<std::string, std::string> inputHashes;
  std::optional<std::string> inputFolder;
  std::vector<std::string> compilers;  // the name and the version of each of the user's
};

struct CaseRecord {
  Case subject;
  std::optional<Capture> capture{};
  std::vector<Round> rounds{};
  std::optional<TransientFailure> transientFailure{};
  // What speaks against the reference of its check. It follows from the whole run, and is not
  // stored.
  std::string doubtOnReference{};

  void add(Entry entry);
  bool hasRound(int number) const;
  bool isFinished(int plannedRounds) const;

  // These are for finished cases.
  Status status() const;
  std::string reason() const;
  bool isTimed() const { return status() == Status::ok && !rounds.empty(); }
  std::optional<CheckVerdict> check() const;
  bool failedCheck() const { return check() == CheckVerdict::fail; }
  bool isUnchecked() const { return check() == CheckVerdict::unchecked; }
  // A case that may not compute the right thing is neither faster nor slower than another.
  bool canBeRanked() const { return isTimed() && !failedCheck() && !isUnchecked(); }
};

struct Run {
  Path folder;
  RunHeader header;
  std::vector<CaseRecord> cases;

  const WorkloadInfo& workload() const { return *header.scenario.workload; }
};

// Fills in each case's doubtOnReference.
void weighReferences(Run& run);

std::vector<const Run*> pointersTo(std::span<const Run> runs);

// "commit=1a2b3c, branch=main"
std::string describeLabels(const Labels& labels);
// The folder, with the run's time and labels.
std::string nameRun(const Run& run);

Codec<DeviceRecord> deviceRecordCodec();
Codec<RunHeader> headerCodec(const FindWorkload& find);
Codec<Entry> entryCodec(const WorkloadInfo& workload);

}  // namespace pyro

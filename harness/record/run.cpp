#include "record/run.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "scenario/document.hpp"

namespace pyro {
namespace {

using namespace codec;

Codec<std::optional<double>> figure() {
  return optional(number());
}

Codec<std::optional<int>> count() {
  return optional(integer());
}

template <class T>
Key<T> metricKey(const Metric& metric) {
  return entryKey(metric.name, &T::metrics, metric.name, number());
}

Codec<Totals> totalsCodec(const WorkloadInfo& workload) {
  std::vector<Key<Totals>> keys{required(key("step", &Totals::step, integer(0, maxStep)))};
  for (const Metric& metric : workload.stepMetrics) keys.push_back(metricKey<Totals>(metric));
  keys.push_back(key("frame_hash", &Totals::frameHash, text()));
  keys.push_back(key("look_error", &Totals::distance, figure()));
  keys.push_back(key("look_floor", &Totals::floor, figure()));
  keys.push_back(key("reference_frame", &Totals::referenceFrame, text()));
  keys.push_back(key("floor_frame", &Totals::floorFrame, text()));
  return record(keys);
}

Codec<Capture> captureRecordCodec(const WorkloadInfo& workload) {
  const Codec<Look::FromVariant> fromVariant = record<Look::FromVariant>({
      required(key("variant", &Look::FromVariant::variant, text())),
      required(key("error", &Look::FromVariant::error, number(0))),
  });
  const Codec<Look> look = record<Look>({
      key("error", &Look::error, figure()),
      key("floor", &Look::floor, figure()),
      key("error_finest", &Look::errorFinest, figure()),
      key("from_variants", &Look::fromVariants, list(fromVariant)),
  });
  std::vector<Key<Capture>> keys{
      required(key("status", &Capture::status, choice<Status>())),
      key("reason", &Capture::reason, text()),
      key("memory_mib", &Capture::memoryMib, figure()),

      key("iterations_used", &Capture::iterationsUsed, count()),
      key("stop", &Capture::stop, optional(choice<Stop>())),

      key("totals", &Capture::totals, list(totalsCodec(workload))),
      key("look", &Capture::look, look),
      key("check", &Capture::check, optional(choice<CheckVerdict>())),
      key("check_fault", &Capture::checkFault, text()),
      key("outputs", &Capture::outputs, list(outputRecordCodec())),
      key("rounding_error", &Capture::roundingError, figure()),
      key("memory_bound_share", &Capture::memoryBoundShare, figure()),
  };
  // Format 1 keeps the metrics that are gated in an object of their own.
  std::vector<Key<Capture>> gated;
  for (const Metric& metric : workload.metrics)
    (metric.isGated() ? gated : keys).push_back(metricKey<Capture>(metric));
  keys.push_back({"accuracy", record(gated)});
  return record(keys);
}

Codec<Round> roundCodec(const WorkloadInfo& workload) {
  const Codec<PassTime> pass = record<PassTime>({
      required(key("stage", &PassTime::stage, text())),
      required(key("pass", &PassTime::pass, text())),
      required(key("ms", &PassTime::ms, number(0))),
      key("bytes", &PassTime::bytes, number(0)),
      key("registers", &PassTime::registers, count()),
      key("shared_bytes", &PassTime::sharedBytes, count()),
      key("spills", &PassTime::spills, count()),
  });
  const Codec<Slice> slice = record<Slice>({
      key("step", &Slice::step, integer()),
      key("stage", &Slice::stage, text()),
      key("pass", &Slice::pass, text()),
      key("level", &Slice::level, optional(integer(0, 64))),
      key("ms", &Slice::ms, number(0)),
  });
  const Codec<Telemetry> telemetry = record<Telemetry>({
      key("clock_mhz", &Telemetry::clockMhz, count()),
      key("memory_clock_mhz", &Telemetry::memoryClockMhz, count()),
      key("temperature_c", &Telemetry::temperatureC, count()),
      key("power_w", &Telemetry::powerW, figure()),
      key("throttling", &Telemetry::throttling, list(choice<Throttle>())),
      key("other_processes", &Telemetry::otherProcesses, count()),
      key("others_percent", &Telemetry::othersPercent, count()),
      key("busy_cores", &Telemetry::busyCores, figure()),
  });
  std::vector<Key<Round>> keys{required(key("number", &Round::number, integer(1))),
                               key("uuid", &Round::uuid, text())};
  for (const Timer& timer : workload.timers)
    keys.push_back(
        required(entryKey(timer.column(), &Round::frames, timer.name, list(number(0), 1))));
  keys.insert(
      keys.end(),
      {key("passes", &Round::passes, list(pass)), key("timeline", &Round::timeline, list(slice)),
       key("telemetry", &Round::telemetry, optional(telemetry)),
       key("retries", &Round::retries, integer()), key("wall_ms", &Round::wallMs, list(number(0))),
       key("iterations", &Round::counts, list(integer())), key("order", &Round::order, text())});
  return checked(record(keys),
                 [timers = workload.timers.size()](const Node& node, const Round& round) {
                   if (round.frames.size() != timers) node.fail("it lacks a list of times");
                   const size_t frames = round.times(frameTimer).size();
                   for (const auto& [timer, times] : round.frames) {
                     if (times.size() != frames) node.fail("its lists of times differ in length");
                   }
                   for (const size_t length : {round.wallMs.size(), round.counts.size()}) {
                     if (length != 0 && length != frames) node.fail("its lists differ in length");
                   }
                 });
}

}  // namespace

std::optional<double> valueOf(const MetricValues& values, std::string_view metric) {
  const auto found = values.find(metric);
  return found == values.end() ? std::nullopt : std::optional(found->second);
}

Codec<Entry> entryCodec(const WorkloadInfo& workload) {
  static const Codec<TransientFailure> transientFailure = record<TransientFailure>({
      required(key("status", &TransientFailure::status, choice<Status>())),
      key("reason", &TransientFailure::reason, text()),
  });
  return record<Entry>({
      required(key("case", &Entry::caseName, text())),
      key("capture", &Entry::capture, optional(captureRecordCodec(workload))),
      key("round", &Entry::round, optional(roundCodec(workload))),
      key("setback", &Entry::transientFailure, optional(transientFailure)),
  });
}

Codec<DeviceRecord> deviceRecordCodec() {
  static const Codec<DeviceRecord> device = record<DeviceRecord>({
      required(key("name", &DeviceRecord::name, text())),
      key("vendor_id", &DeviceRecord::vendorId, count()),
      key("device_id", &DeviceRecord::deviceId, count()),
      key("uuid", &DeviceRecord::uuid, text()),
      key("type", &DeviceRecord::type, choice<DeviceType>()),
      key("vulkan", &DeviceRecord::vulkanVersion, text()),
      key("minimal_limits", &DeviceRecord::minimalLimits, flag()),
      key("memory_limit_mib", &DeviceRecord::memoryLimitMib, count()),
  });
  return device;
}

Codec<RunHeader> headerCodec(const FindWorkload& find) {
  static const Codec<BuildRecord> build = record<BuildRecord>({
      key("version", &BuildRecord::version, text()),
      key("commit", &BuildRecord::commit, text()),
      key("program_hash", &BuildRecord::programHash, text()),
  });
  static const Codec<StoreRecord> stores = record<StoreRecord>({
      key("images", &StoreRecord::images, text()),
      key("buffers", &StoreRecord::buffers, text()),
  });
  static const Codec<Shard> shard = record<Shard>({
      required(key("index", &Shard::index, integer(1, maxCases))),
      required(key("count", &Shard::count, integer(1, maxCases))),
  });
  return record<RunHeader>({
      formatKey<RunHeader>(1),
      required(key("id", &RunHeader::id, text())),
      key("merged_ids", &RunHeader::mergedIds, list(text())),
      key("time", &RunHeader::time, text()),
      key("labels", &RunHeader::labels, dictionary()),
      key("host", &RunHeader::host, text()),
      key("command_line", &RunHeader::commandLine, list(text())),
      required(key("device", &RunHeader::device, deviceRecordCodec())),
      required(key("driver", &RunHeader::driver, text())),
      key("build", &RunHeader::build, build),
      key("shader_hash", &RunHeader::shaderHash, text()),
      key("kernel_hashes", &RunHeader::kernelHashes, dictionary()),
      key("form_hashes", &RunHeader::formHashes, dictionary()),
      key("compilers", &RunHeader::compilers, list(text())),
      key("input_hashes", &RunHeader::inputHashes, dictionary()),
      key("input_folder", &RunHeader::inputFolder, optional(text())),
      key("fp16_rounding", &RunHeader::fp16Rounding, optional(stores)),
      key("copy_gb_per_s", &RunHeader::copyGbPerS, number(0)),
      key("fp32_gflops", &RunHeader::fp32Gflops, figure()),
      key("fp16_gflops", &RunHeader::fp16Gflops, figure()),
      key("profile", &RunHeader::profile, optional(profileCodec())),
      key("filter", &RunHeader::filter, text()),
      key("shard", &RunHeader::shard, optional(shard)),
      required(key("cases", &RunHeader::caseNames, list(text()))),
      required(key("scenario", &RunHeader::scenario, scenarioCodec(find))),
  });
}

std::vector<const Run*> pointersTo(std::span<const Run> runs) {
  std::vector<const Run*> pointers;
  for (const Run& run : runs) pointers.push_back(&run);
  return pointers;
}

std::string describeLabels(const Labels& labels) {
  std::vector<std::string> pairs;
  pairs.reserve(labels.size());
  for (const auto& [name, value] : labels) pairs.push_back(fmt::format("{}={}", name, value));
  return join(pairs);
}

std::string nameRun(const Run& run) {
  const Labels& labels = run.header.labels;
  return fmt::format("{} ({}{}{})", run.folder.string(), run.header.time,
                     labels.empty() ? "" : ", ", describeLabels(labels));
}

void CaseRecord::add(Entry entry) {
  transientFailure = std::move(entry.transientFailure);
  if (entry.capture) capture = std::move(entry.capture);
  if (entry.round) rounds.push_back(std::move(*entry.round));
}

bool CaseRecord::hasRound(int number) const {
  return std::ranges::count(rounds, number, &Round::number) > 0;
}

bool CaseRecord::isFinished(int plannedRounds) const {
  return transientFailure ||
         (capture && (capture->status != Status::ok || std::ssize(rounds) >= plannedRounds));
}

Status CaseRecord::status() const {
  if (transientFailure) return transientFailure->status;
  return capture ? capture->status : Status::failed;
}

std::string CaseRecord::reason() const {
  if (transientFailure) return transientFailure->reason;
  return capture && !capture->reason.empty() ? capture->reason : doubtOnReference;
}

std::optional<CheckVerdict> CaseRecord::check() const {
  if (!capture) return std::nullopt;
  return capture->check == CheckVerdict::pass && !doubtOnReference.empty() ? CheckVerdict::unchecked
                                                                           : capture->check;
}

void weighReferences(Run& run) {
  Named<std::vector<OutputRecord>> outputs;
  for (const CaseRecord& record : run.cases) {
    if (record.capture) outputs.emplace_back(record.subject.variant, record.capture->outputs);
  }
  std::map<std::string, std::string> doubts = doubtsOnReferences(outputs, run.workload());
  for (CaseRecord& record : run.cases) record.doubtOnReference = doubts[record.subject.variant];
}

}  // namespace pyro

#include "record/figures.hpp"

namespace pyro {

std::vector<double> roundTimes(const CaseRecord& record, std::string_view timer) {
  std::vector<double> times;
  times.reserve(record.rounds.size());
  for (const Round& round : record.rounds) times.push_back(median(round.times(timer)));
  return times;
}

Moments logMoments(const CaseRecord& record, std::string_view timer) {
  return momentsOf(logarithms(roundTimes(record, timer)));
}

std::vector<GatedTime> gatedPassesOf(const CaseRecord& record) {
  std::vector<GatedTime> gated;
  if (record.rounds.empty() || record.rounds.front().passes.size() < 2) return gated;
  for (const PassTime& pass : record.rounds.front().passes) {
    if (pass.stage == frameTimer) gated.push_back({pass.pass, true});
  }
  return gated;
}

std::vector<double> roundTimes(const CaseRecord& record, const GatedTime& time) {
  if (!time.isPass) return roundTimes(record, time.name);
  std::vector<double> times;
  for (const Round& round : record.rounds) {
    const auto found = std::ranges::find(round.passes, time.name, &PassTime::pass);
    times.push_back(found == round.passes.end() ? 0 : found->ms);
  }
  return times;
}

std::optional<Figure> timeOf(const CaseRecord& record, std::string_view timer) {
  if (!record.isTimed() || !record.rounds.front().frames.contains(timer)) return std::nullopt;
  return figureOfLogarithm(meanOf(logMoments(record, timer)));
}

std::vector<double> roundWallTimes(const CaseRecord& record) {
  std::vector<double> times;
  for (const Round& round : record.rounds) {
    if (!round.wallMs.empty()) times.push_back(median(round.wallMs));
  }
  return times;
}

std::optional<Figure> wallTimeOf(const CaseRecord& record) {
  const std::vector<double> times = roundWallTimes(record);
  if (!record.isTimed() || times.empty()) return std::nullopt;
  return figureOfLogarithm(meanOf(momentsOf(logarithms(times))));
}

std::vector<PassTime> passTimes(const CaseRecord& record) {
  std::vector<PassTime> means;
  if (!record.isTimed()) return means;
  for (const Round& round : record.rounds) {
    for (const PassTime& pass : round.passes) {
      auto mean = std::ranges::find(means, pass.pass, &PassTime::pass);
      if (mean == means.end()) {
        mean = means.insert(mean, pass);
        mean->ms = 0;
      }
      mean->ms += pass.ms / static_cast<double>(record.rounds.size());
    }
  }
  return means;
}

Figure timeOfPass(const CaseRecord& record, const std::string& pass) {
  Figure figure = figureOf(meanOf(momentsOf(roundTimes(record, GatedTime{pass, true}))));
  if (figure.low) figure.low = std::max(*figure.low, 0.0);
  return figure;
}

std::optional<double> figureOf(const Capture& capture, const WorkloadInfo& workload,
                               std::string_view name) {
  if (name == common_metric::memoryMib) return capture.memoryMib;
  if (name == common_metric::memoryBoundShare) return capture.memoryBoundShare;
  if (findNamed(workload.metrics, name)) return valueOf(capture.metrics, name);
  if (const Json own = memberOf(ownResultsOf(workload).valuesOf(capture), name); own.is_number())
    return own.get<double>();
  std::optional<double> most;
  for (const Totals& totals : capture.totals) most = std::max(most, valueOf(totals.metrics, name));
  return most;
}

size_t disturbedRounds(const CaseRecord& record) {
  return static_cast<size_t>(std::ranges::count_if(record.rounds, &Round::disturbed));
}

CaseIndex::CaseIndex(const Run& run) {
  for (const CaseRecord& record : run.cases) byName_[record.subject.name] = &record;
}

const CaseRecord* CaseIndex::find(const std::string& name) const {
  const auto found = byName_.find(name);
  return found == byName_.end() ? nullptr : found->second;
}

std::optional<Figure> CaseIndex::speedup(const CaseRecord& record) const {
  const CaseRecord* baseline = find(record.subject.baseline);
  if (!baseline || !baseline->canBeRanked() || !record.canBeRanked()) return std::nullopt;
  if (baseline == &record) return Figure{1};
  return figureOfLogarithm(
      differenceOfMeans(logMoments(*baseline, frameTimer), logMoments(record, frameTimer)));
}

}  // namespace pyro

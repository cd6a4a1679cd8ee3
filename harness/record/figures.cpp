#include "record/figures.hpp"

namespace pyro {

std::vector<double> roundTimes(const CaseRecord& record, Timer timer) {
  std::vector<double> times;
  times.reserve(record.rounds.size());
  for (const Round& round : record.rounds) times.push_back(median(round.times(timer)));
  return times;
}

Moments logMoments(const CaseRecord& record, Timer timer) {
  return momentsOf(logarithms(roundTimes(record, timer)));
}

std::optional<Figure> timeOf(const CaseRecord& record, Timer timer) {
  if (!record.isTimed()) return std::nullopt;
  return figureOfLogarithm(meanOf(logMoments(record, timer)));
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

bool missedTolerance(const CaseRecord& record) {
  return record.capture &&
         (record.capture->stop == Stop::stalled || record.capture->stop == Stop::capped);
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
  if (!baseline || !baseline->isTimed() || !record.isTimed()) return std::nullopt;
  if (baseline == &record) return Figure{1};
  return figureOfLogarithm(
      differenceOfMeans(logMoments(*baseline, Timer::frame), logMoments(record, Timer::frame)));
}

}  // namespace pyro

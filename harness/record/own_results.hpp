// Results that only their workload can interpret, beyond its plain metrics.
#pragma once

#include "record/run.hpp"

namespace pyro {

// A workload that has such results derives from this too. The defaults are those of one without.
class OwnResults {
 public:
  // A column of the table of cases for people.
  struct Column {
    std::string heading;
    std::string meaning;
    std::function<std::string(const CaseRecord&)> cell;
  };

  // An error that must not grow from one run to the next by more than its noise.
  struct GatedError {
    std::string_view name;
    std::optional<double> before;
    std::optional<double> after;
    double noise = 0;
  };

  virtual ~OwnResults() = default;

  // Values by the names of their columns in summary.csv. Claims and trials can name them too.
  virtual Json valuesOf(const Capture& /*capture*/) const { return Json::object(); }
  // The same for totals.csv.
  virtual Json valuesOf(const Totals& /*totals*/) const { return Json::object(); }
  // What some of those mean. The pages plot time against each of these.
  virtual std::vector<Metric> errors() const { return {}; }
  // The first column also stands in the ladder.
  virtual std::vector<Column> columnsOf(const Run& /*run*/) const { return {}; }
  virtual std::optional<std::string> noteOn(const Capture& /*capture*/) const { return {}; }
  // A line below a run's tables.
  virtual std::optional<std::string> summaryOf(const Run& /*run*/) const { return {}; }
  // Why the case's time cannot settle a claim, such as "missed its tolerance".
  virtual std::optional<std::string> doubtOnTime(const Capture& /*capture*/) const { return {}; }
  virtual std::vector<GatedError> gatedErrors(const Run& /*oldRun*/, const Capture& /*before*/,
                                              const Run& /*newRun*/,
                                              const Capture& /*after*/) const {
    return {};
  }
  // These two are for common_metric::frameDistance: its value against another variant's frames, and
  // the most that still counts as the same picture.
  virtual std::optional<double> distanceFrom(const Capture& /*capture*/,
                                             const std::string& /*variant*/) const {
    return {};
  }
  virtual std::optional<double> distanceLimit(const Capture& /*capture*/) const { return {}; }
};

inline const OwnResults& ownResultsOf(const WorkloadInfo& workload) {
  static const OwnResults none;
  const auto* own = dynamic_cast<const OwnResults*>(&workload);
  return own ? *own : none;
}

}  // namespace pyro

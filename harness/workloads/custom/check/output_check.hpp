#pragma once

#include "custom/check/match.hpp"

namespace pyro::custom {

// What the check of one output found.
struct Finding {
  OutputRecord record;
  std::optional<double> error{};  // the relative L2 error, if the two sides could be compared
  double rounding = 0;            // the part of such an error that the types explain
  std::string fault{};
  // Why the output could not have failed, or could not be checked at all.
  std::string whyUnchecked{};
};

// A variant that was run.
struct Side {
  std::string variant;
  Observation* seen = nullptr;  // null if it crashed or hung
};

// The fingerprints that have been written into a run's folder.
struct FingerprintFiles {
  Path folder;
  std::map<std::string, std::string> namesByOutput{};
};

// The check of one output of a case, against its file or against a reference variant.
class OutputCheck {
 public:
  // `reference` may be the case itself. With a file, it only shows which values must be written.
  // `mayNudge` is false after a crash, which the nudged inputs of a sensitivity may have caused.
  OutputCheck(Expectation expectation, Side own, Side reference, bool mayNudge);

  Finding judge() const;

  // Writes a fingerprint of so many entries, and fills in the record's part for comparing runs.
  void keepFingerprint(size_t entries, OutputRecord& record, FingerprintFiles& files) const;

 private:
  // The variant whose frame says how the output rounds.
  Observation& model() const { return expectation_.file ? *own_.seen : *reference_.seen; }
  const Output& outputOf(const Observation& seen) const { return seen.outputs().at(name()); }
  const std::string& name() const { return expectation_.resource; }

  Yardstick yardstickOf(const Numbers& expected, const Bound& bound, const Observation& seen) const;
  void addSensitivity(Yardstick& yardstick) const;
  Match match(const Numbers* actual, const Yardstick& yardstick) const;
  Finding compareWith(const Numbers& expected) const;
  std::string whyItCannotFail(const Yardstick& yardstick) const;
  std::optional<std::string> describeUnwritten() const;

  Expectation expectation_;
  Side own_;
  Side reference_;
  bool mayNudge_;
  Names names_;
};

}  // namespace pyro::custom

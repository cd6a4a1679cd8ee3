// The user's scenarios and shaders as a commit has them.
#pragma once

#include "cli/run_job.hpp"
#include "git/checkout.hpp"

namespace pyro::cli {

// What `ab` and `bisect` run on each side.
struct SideFlags {
  // All but the scenarios themselves.
  void declare(Arguments& arguments);

  // Nothing if the filter finds no case in it.
  std::optional<RunHeader> planOf(Scenario scenario) const;
  // The repository that has the scenarios. It fails if there is none, or if no commit could make a
  // difference to them.
  git::Repository findRepository() const;

  SuiteFlags suite;
  RunFlags extras;
  DeviceFlags device;
  std::string build;
};

class Revision {
 public:
  Revision(const git::Repository& repository, const SideFlags& flags)
      : repository_(repository), flags_(flags), checkout_(repository) {}

  // Both then run the build command, and fail if that does.
  void switchTo(const git::Commit& commit);
  void copyWorkingTree();

  // `source` is a scenario as the command line names it.
  bool has(const std::string& source) const;
  // From now on, this scenario's file is the working tree's.
  void borrow(const std::string& source);
  // Nothing if the filter finds no case in it. With `cases`, only those of them that it has run.
  std::optional<RunJob> jobOf(
      const std::string& source,
      const std::optional<std::set<std::string>>& cases = std::nullopt) const;

 private:
  void build() const;
  // A path outside the working tree stays as it is.
  Path inCheckout(const Path& path) const;
  Scenario load(const std::string& source) const;
  void borrowMissingData(const Scenario& scenario) const;
  void refuseWorkingTreeFiles(const RunJob& job) const;

  const git::Repository& repository_;
  const SideFlags& flags_;
  git::Checkout checkout_;
  std::string name_;
  std::vector<std::string> borrowed_;
};

}  // namespace pyro::cli

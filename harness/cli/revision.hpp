// The user's scenarios and shaders as a commit has them.
#pragma once

#include "base/error.hpp"
#include "cli/case_flags.hpp"
#include "cli/run_job.hpp"
#include "git/checkout.hpp"

namespace pyro::cli {

// What `ab` and `bisect` run on each side.
struct SideFlags {
  // Those that the two commands word alike.
  void declare(Arguments& arguments);

  // The working tree's, by their sources. It also fits the `edits` to them.
  codec::Named<Scenario> loadScenarios();
  // It runs in the working tree. Nothing if the filter finds no case in it.
  std::optional<RunJob> jobInPlace(Scenario scenario) const;
  // The repository that has the scenarios. It fails if there is none, or if no commit could make a
  // difference to them.
  git::Repository findRepository() const;

  SuiteFlags suite;
  RunFlags extras;
  DeviceFlags device;
  CaseFlags edits;
  std::string build;
};

class Revision {
 public:
  Revision(const git::Repository& repository, const SideFlags& flags)
      : repository_(repository), flags_(flags), checkout_(repository) {}

  // Both then run the build command, and fail if that does.
  void switchTo(const git::Commit& commit);
  void copyWorkingTree();

  // The commit's version of the scenario that the command line names as `source`. If it has no such
  // file, that is one whose file has moved since.
  std::optional<Scenario> find(const std::string& source, const Scenario& present) const;
  // Those whose files the working tree no longer has.
  std::vector<Scenario> lostScenarios() const;
  // From now on, this scenario's file is the working tree's.
  void borrow(const std::string& source);
  // It runs the cases whose present names are wanted. Nothing if there is none.
  std::optional<RunJob> jobOf(Scenario scenario, const Filter& isWanted) const;

 private:
  void build() const;
  // A path outside the working tree stays as it is.
  Path inCheckout(const Path& path) const;
  Scenario load(const std::string& source) const;
  void borrowMissingData(const Scenario& scenario) const;
  DeviceFlags deviceFlags() const;
  void refuseWorkingTreeFiles(const RunJob& job) const;
  [[noreturn]] void failWith(const Error& error) const;

  const git::Repository& repository_;
  const SideFlags& flags_;
  git::Checkout checkout_;
  git::Commit commit_;
  std::string name_;
  std::vector<std::string> borrowed_;
};

}  // namespace pyro::cli

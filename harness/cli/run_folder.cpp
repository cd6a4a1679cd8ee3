#include "cli/run_folder.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/workloads.hpp"
#include "record/folder.hpp"
#include "record/suite.hpp"
#include "report/suite.hpp"

namespace pyro::cli {

RunFolder::RunFolder(Path folder, const std::vector<std::string>& scenarios, OldRun old)
    : folder_(std::move(folder)), old_(old) {
  for (const std::string& name : scenarios) {
    const Path extension = members_.emplace_back(folder_ / safeFileName(name)).extension();
    // Such a subfolder could take the name of one of the suite's own files.
    if (extension == ".json" || extension == ".jsonl" || extension == ".csv" ||
        extension == ".html")
      throw InputError("the name of a scenario in a suite cannot end in {}, as {} does",
                       extension.string(), name);
  }
}

Path RunFolder::placeOf(const std::string& scenario) const {
  return isSuite() ? folder_ / safeFileName(scenario) : folder_;
}

std::vector<Path> RunFolder::oldMembers() const {
  return holdsSuite(folder_) ? runFoldersIn(folder_) : std::vector<Path>();
}

void RunFolder::refuseToOverwrite(std::string_view cure) const {
  const bool isTakenOver = old_ == OldRun::replace || (old_ == OldRun::resume && holdsRun(folder_));
  isTakenOver ? refuseForeignFiles(filesOfRun(folder_))
              : refuseToOverwriteRun(filesOfRun(folder_), cure);
  const std::vector<Path> old = oldMembers();
  if (old_ == OldRun::resume && holdsRun(folder_) && old != members_)
    throw InputError("cannot resume {}, because it began with other scenarios", folder_.string());
  for (const Path& member : members_) {
    if (std::ranges::count(old, member) > 0) {
      refuseForeignFiles(filesOfRun(member));
    } else {
      refuseToOverwriteRun(filesOfRun(member),
                           "it is no part of a suite, so move it or choose another folder");
    }
  }
}

std::vector<Path> RunFolder::doomedFiles() const {
  if (old_ != OldRun::replace) return {};
  std::vector<Path> files = filesOfRun(folder_).files();
  for (const Path& member : oldMembers())
    std::ranges::move(filesOfRun(member).files(), std::back_inserter(files));
  return files;
}

std::vector<FolderLock> RunFolder::lock() const {
  std::vector<FolderLock> locks;
  locks.emplace_back(folder_);
  std::set<Path> inner(members_.begin(), members_.end());
  std::ranges::copy(oldMembers(), std::inserter(inner, inner.end()));
  for (const Path& member : inner) locks.emplace_back(member);
  return locks;
}

void RunFolder::begin() const {
  Ledger files = filesOfRun(folder_);
  if (old_ == OldRun::replace) {
    for (const Path& member : oldMembers()) {
      Ledger inner = filesOfRun(member);
      removeRun(inner);
      std::error_code notEmpty;
      if (std::ranges::count(members_, member) == 0) std::filesystem::remove(member, notEmpty);
    }
    removeRun(files);
  }
  if (!isSuite()) return;
  markUnreported(files);
  const WriteWatch recording = files.record();
  writeSuiteList(folder_, members_);
}

void RunFolder::finish(std::span<const Run> runs) const {
  if (!isSuite()) return;
  Ledger files = filesOfRun(folder_);
  const WriteWatch recording = files.record();
  writeSuiteReports(runs, folder_);
}

}  // namespace pyro::cli

#include "record/store.hpp"

#include <fmt/chrono.h>

#include <chrono>

#include "base/error.hpp"
#include "base/filter.hpp"
#include "base/scope_exit.hpp"
#include "record/folder.hpp"
#include "record/series.hpp"

namespace pyro {
namespace {

// Such as 20260131T235959.123456789. Each is later than the one before, so names sort by time.
std::string newNightName() {
  using namespace std::chrono;
  static nanoseconds latest;
  latest = std::max<nanoseconds>(system_clock::now().time_since_epoch(), latest + 1ns);
  return fmt::format("{:%Y%m%dT%H%M%S}.{:09}", fmt::gmtime(floor<seconds>(latest).count()),
                     (latest % 1s).count());
}

// A night that the user has put there, or has added a file to, never makes room.
bool isAsItWasStored(const Path& night) {
  static const Filter isName = wholeMatch(R"(\d{8}T\d{6}\.\d{9})");
  const std::array own{headerPath(night), journalPath(night), caseListPath(night)};
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(night, absent)) {
    if (std::ranges::count(own, entry.path()) == 0) return false;
  }
  return isName(night.filename());
}

// A team's store holds thousands of nights, so only a few keys of each header are decoded.
StoredNight readStoredNight(const Path& folder) {
  using namespace codec;
  try {
    const std::string source = headerPath(folder);
    const Json document = parseEditedJson(readFile(source), source);
    const Node header(document, source);
    const Node scenario = header.member("scenario");
    const Labels labels =
        header.has("labels") ? dictionary().decode(header.member("labels")) : Labels();
    const CaseListFile listed = readCaseList(folder).value_or(
        CaseListFile{listOfCases(text().decode(scenario.member("name")),
                                 list(text()).decode(header.member("cases"))),
                     branchOf(labels)});
    return {
        folder, deviceRecordCodec().decode(header.member("device")).model(), listed.branch,
        oneLine(JsonArray{header.member("time").value(), header.member("command_line").value()}),
        listed.cases};
  } catch (const InputError& error) {
    return {.folder = folder, .fault = error.what()};
  }
}

std::vector<StoredNight>& readOnce(std::optional<std::vector<StoredNight>>& nights,
                                   const Path& folder) {
  if (nights) return *nights;
  std::ranges::transform(foldersIn(folder), std::back_inserter(nights.emplace()), readStoredNight);
  return *nights;
}

void copyRecord(const Run& run, const Path& copy) {
  for (const auto path : {headerPath, journalPath})
    writeFile(path(copy), readFile(path(run.folder)));
}

}  // namespace

Store::Store(const Path& folder, double patienceSeconds)
    : folder_(folder), lock_(folder, patienceSeconds) {
  removeFolder(scratch());
  finishPending();
  // Version 1 kept an accept there until it had replaced the whole baseline.
  if (const Path accepted = folder_ / ".accepted"; pathExists(accepted)) {
    if (pathExists(folder_ / "baseline"))
      moveFolder(folder_ / "baseline", folder_ / ("replaced-" + newNightName()));
    moveFolder(accepted, folder_ / "baseline");
  }
}

std::vector<StoredNight>& Store::baseline() {
  return readOnce(baseline_, folder_ / "baseline");
}

std::vector<StoredNight>& Store::nights() {
  return readOnce(nights_, folder_ / "nights");
}

void Store::addToBaseline(const Run& run, const CaseListFile& listed) {
  if (!listed.cases.empty()) newBaseline_.emplace_back(&run, listed);
}

// The whole change is first written into the scratch folder. Once that has been renamed, the change
// counts, and whoever opens the store next would finish it.
void Store::save() {
  // A full disk gets its room back.
  const ScopeExit dropRest([this] {
    std::error_code ignored;
    std::filesystem::remove_all(scratch(), ignored);
  });
  stage();
  if (pathExists(scratch())) moveFolder(scratch(), pending());
  finishPending();
  baseline_.reset();
  nights_.reset();
  newBaseline_.clear();
  retiresUnreadable_ = false;
  for (const Run* run : std::exchange(newNights_, {})) makeRoomAfter(*run);
}

// It has the layout of the store. A folder is a new night, or holds a night's new list of cases.
// An empty folder under retired/ names a night that leaves the baseline.
void Store::stage() {
  for (const StoredNight& night : baseline()) {
    const Path name = night.folder.filename();
    if (night.fault.empty() ? night.cases.empty() : retiresUnreadable_) {
      createFolder(scratch() / "retired" / name);
    } else if (night.cases != night.savedCases) {
      writeCaseList(scratch() / "baseline" / name, {night.cases, night.branch});
    }
  }
  // A history that was never read cannot have changed.
  if (nights_) {
    for (const StoredNight& night : *nights_) {
      if (night.cases != night.savedCases)
        writeCaseList(scratch() / "nights" / night.folder.filename(), {night.cases, night.branch});
    }
  }
  for (const Run* run : newNights_) copyRecord(*run, scratch() / "nights" / newNightName());
  for (const auto& [run, listed] : newBaseline_) {
    const Path copy = scratch() / "baseline" / newNightName();
    copyRecord(*run, copy);
    for (const CaseRecord& record : run->cases) copyWhatIsCompared(run->folder, copy, record);
    writeCaseList(copy, listed);
  }
}

// Each step can be done again after a kill.
void Store::finishPending() const {
  const Path replaced = folder_ / ("replaced-" + newNightName());
  for (const Path& retired : foldersIn(pending() / "retired")) {
    const Path night = folder_ / "baseline" / retired.filename();
    if (pathExists(night)) moveFolder(night, replaced / retired.filename());
  }
  for (const char* part : {"baseline", "nights"}) {
    for (const Path& staged : foldersIn(pending() / part)) {
      const Path night = folder_ / part / staged.filename();
      if (holdsRun(staged)) {
        moveFolder(staged, night);
      } else if (pathExists(caseListPath(staged))) {
        moveFolder(caseListPath(staged), caseListPath(night));
      }
    }
  }
  removeFolder(pending());
}

void Store::makeRoomAfter(const Run& run) {
  const GpuModel model = run.header.device.model();
  const auto shelfOf = [&](const std::string& branch) {
    const auto isOfBranch = [&](const StoredNight& night) { return night.isOf(model, branch); };
    return branch.empty() || std::ranges::any_of(baseline(), isOfBranch) ? std::optional(branch)
                                                                         : std::nullopt;
  };
  const std::optional<std::string> shelf = shelfOf(branchOf(run.header.labels));
  const auto isOfScenario = [&](const ListedCase& each) {
    return each.scenario == run.header.scenario.name;
  };
  std::vector<Path> shelved;
  for (const StoredNight& night : nights()) {
    if (night.isOf(model, night.branch) && std::ranges::all_of(night.cases, isOfScenario) &&
        shelfOf(night.branch) == shelf && isAsItWasStored(night.folder))
      shelved.push_back(night.folder);
  }
  for (size_t i = 0; i + keptNights < shelved.size(); ++i) {
    moveFolder(shelved[i], scratch());
    removeFolder(scratch());
    std::erase_if(nights(), [&](const StoredNight& night) { return night.folder == shelved[i]; });
  }
}

}  // namespace pyro

#include "record/own_files.hpp"

#include "base/error.hpp"
#include "record/folder.hpp"
#include "record/suite.hpp"

namespace pyro {
namespace {

namespace fs = std::filesystem;

constexpr std::array runFiles{"summary.csv", "passes.csv",    "totals.csv",     "samples.csv",
                              "claims.csv",  "claims.md",     "benchmark.json", "trace.json",
                              "report.html", "journal.jsonl", "run.json"};
constexpr std::array runFolders{"frames",  "references", "fingerprints",   "fields", "solves",
                                "volumes", "movies",     "shader-sources", "pairs"};

// The first report to be written, and the last.
constexpr std::array outerReports{"summary.csv", "report.html"};

void adoptAllIn(const Path& folder, Ledger& ledger, const char* extension = nullptr) {
  std::error_code absent;
  for (const auto& entry : fs::recursive_directory_iterator(folder, absent)) {
    if (!isFolder(entry) && (!extension || entry.path().extension() == extension))
      ledger.adopt(entry.path());
  }
}

void adoptCase(const Run& run, const CaseRecord& record, const std::vector<std::string>& arrays,
               Ledger& ledger) {
  const CaptureSettings& settings = run.header.scenario.capture;
  const Path& folder = run.folder;
  const Case& subject = record.subject;
  const Capture capture = record.capture.value_or(Capture());
  for (const Totals& totals : capture.totals) {
    ledger.adopt(framePath(folder, subject, totals.step));
    ledger.adopt(referencePath(folder, totals.referenceFrame));
    ledger.adopt(referencePath(folder, totals.floorFrame));
  }
  for (const OutputRecord& output : capture.outputs) ledger.adopt(fingerprintPath(folder, output));
  if (settings.has(FileFormat::movie)) {
    ledger.adopt(moviePath(folder, subject));
    ledger.adopt(sideBySidePath(folder, subject.grid));
  }
  const auto adoptArrays = [&](const Path& inner) {
    if (!settings.fields) return;
    for (const std::string& name : arrays) ledger.adopt(inner / (name + ".npy"));
  };
  // A case that was cut short has written files for steps that its journal lacks.
  for (const int step : settings.steps) {
    ledger.adopt(framePath(folder, subject, step));
    if (settings.has(FileFormat::exr)) ledger.adopt(exrPath(folder, subject, step));
    if (settings.has(FileFormat::vdb)) ledger.adopt(volumePath(folder, subject, step));
    adoptArrays(fieldsPath(folder, subject, step));
  }
  adoptArrays(solvePath(folder, subject));
  if (settings.fields && subject.grid == noGrid)
    adoptAllIn(outputsPath(folder, subject), ledger, ".npy");
}

// As much of the run as can be read.
std::optional<Run> salvageRun(const Path& folder, const FindWorkload& find) {
  for (const auto load : {loadRun, loadRunWithoutJournal}) {
    try {
      return load(folder, find);
    } catch (const InputError&) {
      continue;
    }
  }
  return std::nullopt;
}

}  // namespace

Ledger ledgerOfRun(const Path& folder) {
  Ledger ledger(folder, "run");
  // `rm *` leaves the list behind, and the user may since have taken its names.
  if (!holdsRun(folder)) ledger.forget();
  return ledger;
}

void removeRun(Ledger& ledger) {
  // A folder whose removal was cut short must still count as a run.
  const Path& folder = ledger.folder();
  ledger.removeAll(holdsSuite(folder) ? suiteListPath(folder) : journalPath(folder));
}

WriteWatch beginRun(Ledger& ledger) {
  ledger.claim(journalPath(ledger.folder()));
  appendToFile(journalPath(ledger.folder()), "");
  return ledger.record();
}

void adoptUnlistedRun(Ledger& ledger, const FindWorkload& find,
                      const std::vector<std::string>& arrays) {
  const Path& folder = ledger.folder();
  if (ledger.isOnDisk()) return;
  if (holdsSuite(folder)) {
    ledger.adopt(suiteListPath(folder));
    for (const char* name : outerReports) ledger.adopt(folder / name);
  }
  const std::optional<Run> run = salvageRun(folder, find);
  if (!run) return;
  for (const std::string_view name : runFiles) {
    if (!name.starts_with("claims") || !run->header.scenario.claims.empty())
      ledger.adopt(folder / name);
  }
  for (const CaseRecord& record : run->cases) adoptCase(*run, record, arrays, ledger);
  for (const char* part : {"scenario", "shaders"}) adoptAllIn(sourcesPath(folder) / part, ledger);
}

void refuseForeignFiles(const Ledger& ledger) {
  for (const char* name : runFiles) ledger.refuseIfForeign(ledger.folder() / name);
}

void refuseForeignFolder(const Ledger& ledger) {
  refuseForeignFiles(ledger);
  if (!ledger.files().empty()) return;
  for (const char* name : runFolders) {
    if (pathExists(ledger.folder() / name))
      throw InputError("{} is not a run's, and a run would write into it; choose another folder",
                       (ledger.folder() / name).string());
  }
}

void refuseToOverwriteRun(const Ledger& ledger, std::string_view cure) {
  refuseForeignFolder(ledger);
  if (holdsRun(ledger.folder()))
    throw InputError("{} already holds a run; {}", ledger.folder().string(), cure);
}

bool hasReports(const Path& folder) {
  return std::ranges::all_of(outerReports,
                             [&](const char* name) { return pathExists(folder / name); });
}

void markUnreported(const Ledger& ledger) {
  for (const char* name : outerReports) ledger.remove(ledger.folder() / name);
}

}  // namespace pyro

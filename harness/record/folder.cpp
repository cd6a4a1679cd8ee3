#include "record/folder.hpp"

#include <random>
#include <unordered_map>

#include "base/error.hpp"
#include "base/journal.hpp"
#include "base/picture.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "record/suite.hpp"

namespace pyro {
namespace {

namespace fs = std::filesystem;

Path casePath(const Path& folder, const Case& subject, const std::string& ending) {
  if (subject.hasNamesake) {
    // Release 1.0 did not keep namesakes apart.
    Case alone = subject;
    alone.hasNamesake = false;
    if (Path released = folder / (alone.fileStem() + ending); pathExists(released)) return released;
  }
  return folder / (subject.fileStem() + ending);
}

void replayJournal(Run& run) {
  std::unordered_map<std::string, CaseRecord*> byName;
  for (CaseRecord& record : run.cases) byName[record.subject.name] = &record;

  std::map<int, std::string> orders;
  const Codec<Entry> codec = entryCodec(run.workload());
  Journal::replay(journalPath(run.folder), [&](const Node& line) {
    const std::string source = line.place();
    Entry entry = codec.decode(line);
    const auto record = byName.find(entry.caseName);
    if (record == byName.end())
      throw InputError("{}: run.json has no case {}", source, entry.caseName);
    if (entry.round &&
        (!record->second->capture || record->second->hasRound(entry.round->number))) {
      throw InputError("{}: round {} of {} is repeated, or has no capture before it", source,
                       entry.round->number, entry.caseName);
    }
    // A journal is in the order of timing, unless it is a merge's, which states each round's own.
    if (entry.round && run.header.mergedIds.empty()) {
      std::string& order = orders[entry.round->number];
      order = hashText(fmt::format("{} {} {}", entry.round->number, order, entry.caseName));
      entry.round->order = order;
    }
    record->second->add(std::move(entry));
  });
}

}  // namespace

Path headerPath(const Path& folder) {
  return folder / "run.json";
}

Path journalPath(const Path& folder) {
  return folder / "journal.jsonl";
}

Path framePath(const Path& folder, const Case& subject, int step) {
  return casePath(folder / "frames", subject, fmt::format("_{:04}.png", step));
}

Path exrPath(const Path& folder, const Case& subject, int step) {
  return casePath(folder / "frames", subject, fmt::format("_{:04}.exr", step));
}

Path volumePath(const Path& folder, const Case& subject, int step) {
  return casePath(folder / "volumes", subject, fmt::format("_{:04}.vdb", step));
}

Path moviePath(const Path& folder, const Case& subject) {
  return casePath(folder / "movies", subject, ".webp");
}

// Every case's name has an underscore.
Path sideBySidePath(const Path& folder, Grid grid) {
  return folder / "movies" / ("side-by-side-" + gridName(grid) + ".webp");
}

Path pairPath(const Path& folder, const std::string& name) {
  return folder / "pairs" / (safeFileName(name) + ".png");
}

Path referencePath(const Path& folder, const std::string& name) {
  return folder / "references" / Path(name + ".png").filename();
}

Path fingerprintPath(const Path& folder, const OutputRecord& output) {
  return folder / "fingerprints" / Path(output.fingerprint + ".npy").filename();
}

Path fieldsPath(const Path& folder, const Case& subject, int step) {
  return casePath(folder / "fields", subject, fmt::format("_{:04}", step));
}

Path outputsPath(const Path& folder, const Case& subject) {
  return casePath(folder / "fields", subject, "");
}

Path solvePath(const Path& folder, const Case& subject) {
  return casePath(folder / "solves", subject, "");
}

Path sourcesPath(const Path& folder) {
  return folder / "shader-sources";
}

bool holdsRun(const Path& folder) {
  return pathExists(headerPath(folder)) || pathExists(journalPath(folder)) || holdsSuite(folder);
}

Run startRun(const Path& folder, RunHeader header) {
  Run run{folder, std::move(header), {}};
  std::unordered_map<std::string, Case> known;
  for (Case& subject : expandCases(run.header.scenario)) {
    const std::string name = subject.name;
    known.emplace(name, std::move(subject));
  }
  for (const std::string& name : run.header.caseNames) {
    auto found = known.extract(name);
    if (found.empty()) {
      throw InputError("{} is damaged: its scenario has no case {}", headerPath(folder).string(),
                       name);
    }
    run.cases.push_back({std::move(found.mapped())});
  }
  return run;
}

Run loadRunWithoutJournal(const Path& folder, const FindWorkload& find) {
  throwIfInterrupted();
  const std::string source = headerPath(folder).string();
  if (!pathExists(source)) {
    throw InputError("{} is not a run folder: {} does not exist", folder.string(), source);
  }
  const Json document = parseEditedJson(readFile(source), source);
  return startRun(folder, headerCodec(find).decode(Node(document, source)));
}

Run loadRun(const Path& folder, const FindWorkload& find) {
  Run run = loadRunWithoutJournal(folder, find);
  replayJournal(run);
  weighReferences(run);
  return run;
}

Run loadFinishedRun(const Path& folder, const FindWorkload& find) {
  Run run = loadRun(folder, find);
  const auto isOpen = [&](const CaseRecord& each) {
    return !each.isFinished(run.header.scenario.measure.rounds);
  };
  if (const auto open = std::ranges::find_if(run.cases, isOpen); open != run.cases.end()) {
    throw InputError(
        "{}: the run is unfinished: it lacks measurements of {}, such as {}. Finish it with "
        "`pyrobench run --resume --out {}`",
        journalPath(folder).string(),
        counted(static_cast<size_t>(std::ranges::count_if(run.cases, isOpen)), "case"),
        open->subject.name, folder.string());
  }
  return run;
}

void writeHeader(const Run& run) {
  writeFile(headerPath(run.folder), indented(headerCodec({}).write(run.header)));
}

std::optional<std::string> frameFault(const Path& folder, const Case& subject,
                                      const Totals& totals) {
  throwIfInterrupted();
  const std::string path = framePath(folder, subject, totals.step);
  if (!pathExists(path)) return path + " is missing";
  try {
    const std::string png = readFile(path);
    // A file that was only compressed anew is still the same picture.
    if (hashText(png) == totals.frameHash ||
        hashText(encodePng(decodePng(png, path))) == totals.frameHash)
      return std::nullopt;
  } catch (const InputError& error) {
    return error.what();
  }
  return path + " does not match its hash";
}

std::optional<std::string> frameFault(const Path& folder, const CaseRecord& record) {
  if (!record.capture) return std::nullopt;
  for (const Totals& totals : record.capture->totals) {
    if (auto fault = frameFault(folder, record.subject, totals)) return fault;
  }
  return std::nullopt;
}

std::optional<std::string> fingerprintFault(const Path& folder, const OutputRecord& output) {
  const std::string path = fingerprintPath(folder, output);
  if (output.fingerprint.empty()) return std::nullopt;
  if (!pathExists(path)) return path + " is missing";
  if (hashOfFile(path) != output.fingerprint) return path + " does not match its hash";
  return std::nullopt;
}

std::optional<std::string> fileFault(const Path& folder, const CaseRecord& record) {
  if (!record.capture) return std::nullopt;
  for (const OutputRecord& output : record.capture->outputs) {
    if (auto fault = fingerprintFault(folder, output)) return fault;
  }
  return frameFault(folder, record);
}

void copyWhatIsCompared(const Path& from, const Path& to, const CaseRecord& record) {
  if (!record.capture) return;
  for (const Totals& totals : record.capture->totals) {
    throwIfInterrupted();
    writeFile(framePath(to, record.subject, totals.step),
              readFile(framePath(from, record.subject, totals.step)));
  }
  for (const OutputRecord& output : record.capture->outputs) {
    if (!output.fingerprint.empty())
      writeFile(fingerprintPath(to, output), readFile(fingerprintPath(from, output)));
  }
}

void copyCaseFiles(const Path& from, const Path& to, const CaseRecord& record) {
  if (!record.capture) return;
  const auto copyArrays = [](const Path& source, const Path& target) {
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(source, absent)) {
      if (entry.path().extension() == ".npy")
        writeFile(target / entry.path().filename(), readFile(entry.path()));
    }
  };
  const auto copyIfThere = [](const Path& source, const Path& target) {
    if (pathExists(source)) writeFile(target, readFile(source));
  };
  const Case& subject = record.subject;
  copyWhatIsCompared(from, to, record);
  copyIfThere(moviePath(from, subject), moviePath(to, subject));
  for (const Totals& totals : record.capture->totals) {
    throwIfInterrupted();
    for (const auto pathOf : {exrPath, volumePath})
      copyIfThere(pathOf(from, subject, totals.step), pathOf(to, subject, totals.step));
    copyArrays(fieldsPath(from, subject, totals.step), fieldsPath(to, subject, totals.step));
    for (const std::string& name : {totals.referenceFrame, totals.floorFrame}) {
      if (pathExists(referencePath(from, name)) && !pathExists(referencePath(to, name)))
        writeFile(referencePath(to, name), readFile(referencePath(from, name)));
    }
  }
  copyArrays(outputsPath(from, subject), outputsPath(to, subject));
  copyArrays(solvePath(from, subject), solvePath(to, subject));
}

void copySources(const Path& from, const Path& to) {
  std::error_code absent;
  for (const auto& entry : fs::recursive_directory_iterator(sourcesPath(from), absent)) {
    if (!isFolder(entry))
      writeFile(sourcesPath(to) / entry.path().lexically_relative(sourcesPath(from)),
                readFile(entry));
  }
}

std::string newRunId() {
  std::random_device entropy;
  return fmt::format("{:08x}{:08x}", entropy(), entropy());
}

}  // namespace pyro

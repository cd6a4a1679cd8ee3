#include "analysis/merge.hpp"

#include <iterator>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "record/compatibility.hpp"
#include "record/figures.hpp"
#include "record/folder.hpp"

namespace pyro {
namespace {

std::vector<std::string> sourceIds(const RunHeader& header) {
  return header.mergedIds.empty() ? std::vector{header.id} : header.mergedIds;
}

// Every shard of a split must be there equally often: once, or again for further rounds.
void checkShards(const std::vector<Run>& runs) {
  std::map<std::pair<std::string, int>, std::vector<int>> splits;
  for (const Run& run : runs) {
    const std::optional<Shard>& shard = run.header.shard;
    if (!shard) continue;
    std::vector<int>& seen = splits[{run.header.filter, shard->count}];
    seen.resize(static_cast<size_t>(shard->count));
    ++seen.at(static_cast<size_t>(shard->index - 1));
  }
  std::vector<std::string> faults;
  for (const auto& [split, seen] : splits) {
    const int expected = std::max(1, std::ranges::min(seen));
    for (size_t i = 0; i < seen.size(); ++i) {
      if (seen[i] == expected) continue;
      faults.push_back(fmt::format("shard {}/{} is {}", i + 1, seen.size(),
                                   seen[i] == 0 ? "missing" : "doubled"));
    }
  }
  if (!faults.empty()) throw InputError("cannot merge: {}", join(faults));
}

using Part = std::pair<const Run*, const CaseRecord*>;

// Of a case's differing outcomes the lowest stands: a divergence is never hidden, and a
// transientFailure gives way to any finding.
int rankOf(const Part& part) {
  constexpr std::array order{Status::diverged, Status::ok, Status::skipped, Status::failed};
  const CaseRecord& record = *part.second;
  return static_cast<int>(std::ranges::find(order, record.status()) - order.begin()) +
         (record.transientFailure ? static_cast<int>(order.size()) : 0);
}

std::map<std::string, std::vector<Part>> partsByCase(const std::vector<Run>& runs) {
  std::map<std::string, std::vector<Part>> parts;
  for (const Run& run : runs) {
    for (const CaseRecord& record : run.cases)
      parts[record.subject.name].emplace_back(&run, &record);
  }
  return parts;
}

std::optional<std::string> fileFaultOf(const Part& part) {
  return fileFault(part.first->folder, *part.second);
}

// Among equals, one whose frames are intact.
Part standingPart(const std::vector<Part>& parts) {
  return std::ranges::min(parts, {}, [](const Part& part) {
    return std::pair(rankOf(part), fileFaultOf(part).has_value());
  });
}

void checkStandingParts(const std::vector<Run>& runs, Progress& progress) {
  for (const auto& [name, parts] : partsByCase(runs)) {
    const auto [keptRun, kept] = standingPart(parts);
    if (const auto fault = fileFaultOf({keptRun, kept})) {
      throw InputError("cannot merge: {}; `pyrobench run --resume --out {}` repairs it", *fault,
                       keptRun->folder.string());
    }
    for (const auto& [run, record] : parts) {
      if (const auto fault = fileFaultOf({run, record}))
        progress.notice(
            fmt::format("{}; the frames of {} are taken", *fault, keptRun->folder.string()));
      if (record->status() == kept->status()) continue;
      progress.notice(fmt::format("{} is {} in {}, which stands, but {} in {}", name,
                                  nameOf(kept->status()), keptRun->folder.string(),
                                  nameOf(record->status()), run->folder.string()));
    }
  }
}

// Appends the case's entries to the journal, with its rounds numbered through. Returns their
// number.
int mergeCase(const std::vector<Part>& parts, const Path& folder, const Codec<Entry>& codec,
              std::string& journal) {
  const auto append = [&](const Entry& entry) { journal += oneLine(codec.write(entry)) + "\n"; };
  const Part main = standingPart(parts);
  const CaseRecord& record = *main.second;
  const std::string& name = record.subject.name;
  int rounds = 0;
  if (record.capture) {
    copyCaseFiles(main.first->folder, folder, record);
    append({.caseName = name, .capture = record.capture});
  }
  if (record.capture && record.capture->status == Status::ok) {
    for (const Part& part : parts) {
      for (Round round : part.second->rounds) {
        round.number = ++rounds;
        append({.caseName = name, .round = std::move(round)});
      }
    }
  }
  if (record.transientFailure)
    append({.caseName = name, .transientFailure = record.transientFailure});
  return record.isTimed() ? rounds : maxRounds;
}

}  // namespace

void checkMergeable(const std::vector<Run>& runs, Progress& progress) {
  const Run& first = runs.front();
  std::map<std::string, const Run*> owners;
  std::map<std::pair<std::string, int>, std::string> frameHashes;
  for (const Run& run : runs) {
    for (const std::string& id : sourceIds(run.header)) {
      if (const auto [owner, added] = owners.try_emplace(id, &run); !added) {
        throw InputError(
            "cannot merge: the same run ({}) is given twice, in {} and {}, so its rounds would be "
            "doubled",
            id, owner->second->folder.string(), run.folder.string());
      }
    }
    if (const auto changes = incompatibilities(first.header, run.header); !changes.empty()) {
      throw InputError("cannot merge {} with {}, because these differ: {}", first.folder.string(),
                       run.folder.string(), join(changes, "; "));
    }
    if (run.header.device.uuid != first.header.device.uuid) {
      progress.notice(
          fmt::format("{} is from another card of the same model", run.folder.string()));
    }
    for (const CaseRecord& record : run.cases) {
      if (!record.capture) continue;
      for (const Totals& totals : record.capture->totals) {
        const Path frame = framePath(run.folder, record.subject, totals.step);
        const auto earlier =
            frameHashes.try_emplace({record.subject.name, totals.step}, totals.frameHash).first;
        if (earlier->second != totals.frameHash) {
          progress.notice(
              fmt::format("{} differs from the same frame of an earlier run, so the device does "
                          "not repeat its results",
                          frame.string()));
        }
      }
    }
  }
  checkShards(runs);
  checkStandingParts(runs, progress);
}

Run mergeRuns(const std::vector<Run>& runs, const Path& folder,
              const std::vector<std::string>& commandLine) {
  RunHeader header = runs.front().header;
  header.id = newRunId();
  header.commandLine = commandLine;
  header.mergedIds.clear();
  header.caseNames.clear();
  header.shard.reset();
  std::vector<std::string> filters;
  for (const Run& run : runs) {
    std::ranges::copy(sourceIds(run.header), std::back_inserter(header.mergedIds));
    header.labels.insert(run.header.labels.begin(), run.header.labels.end());
    header.formHashes.insert(run.header.formHashes.begin(), run.header.formHashes.end());
    if (std::ranges::count(filters, run.header.filter) == 0) filters.push_back(run.header.filter);
  }
  header.filter = std::ranges::count(filters, "") > 0 ? "" : join(filters, "|");

  const auto parts = partsByCase(runs);
  const Codec<Entry> codec = entryCodec(runs.front().workload());
  std::string journal;
  int fewestRounds = maxRounds;
  for (const Case& subject : expandCases(header.scenario)) {
    if (!parts.contains(subject.name)) continue;
    header.caseNames.push_back(subject.name);
    fewestRounds =
        std::min(fewestRounds, mergeCase(parts.at(subject.name), folder, codec, journal));
  }
  if (fewestRounds < maxRounds) header.scenario.measure.rounds = fewestRounds;
  copySources(runs.front().folder, folder);
  writeFile(journalPath(folder), journal);
  writeHeader({folder, header, {}});
  return loadRun(folder, [&](const Json&) { return header.scenario.workload; });
}

}  // namespace pyro

#include "record/case_list.hpp"

namespace pyro {
namespace {

Codec<CaseListFile> caseListCodec() {
  using namespace codec;
  const Codec<ListedCase> listed = record<ListedCase>({
      required(key("recorded", &ListedCase::recorded, text())),
      required(key("scenario", &ListedCase::scenario, text())),
      required(key("name", &ListedCase::name, text())),
  });
  return record<CaseListFile>({formatKey<CaseListFile>(1),
                               required(key("cases", &CaseListFile::cases, list(listed))),
                               key("branch", &CaseListFile::branch, text())});
}

}  // namespace

CaseList listOfCases(const std::string& scenario, const std::vector<std::string>& names) {
  CaseList cases;
  for (const std::string& name : names) cases.push_back({name, scenario, name});
  return cases;
}

Path caseListPath(const Path& folder) {
  return folder / "stored-cases.json";
}

std::optional<CaseListFile> readCaseList(const Path& folder) {
  const std::string source = caseListPath(folder);
  if (!pathExists(source)) return std::nullopt;
  const Json document = parseEditedJson(readFile(source), source);
  return caseListCodec().decode(Node(document, source));
}

void writeCaseList(const Path& folder, const CaseListFile& file) {
  writeFile(caseListPath(folder), indented(caseListCodec().write(file)));
}

std::vector<Run> withListedCases(const Run& run, const CaseList& cases) {
  std::map<std::string, const ListedCase*> byRecorded;
  for (const ListedCase& listed : cases) byRecorded[listed.recorded] = &listed;
  std::vector<Run> parts;
  for (CaseRecord record : run.cases) {
    Case& subject = record.subject;
    if (!byRecorded.contains(subject.name)) continue;
    const ListedCase& listed = *byRecorded.at(subject.name);
    auto part = std::ranges::find(parts, listed.scenario,
                                  [](const Run& each) { return each.header.scenario.name; });
    if (part == parts.end()) {
      part = parts.insert(part, {run.folder, run.header, {}});
      part->header.scenario.name = listed.scenario;
      part->header.caseNames.clear();
    }
    subject.name = listed.name;
    if (byRecorded.contains(subject.baseline))
      subject.baseline = byRecorded.at(subject.baseline)->name;
    part->header.caseNames.push_back(listed.name);
    part->cases.push_back(std::move(record));
  }
  return parts;
}

}  // namespace pyro

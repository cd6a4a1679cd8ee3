#include "record/suite.hpp"

#include "record/profile.hpp"

namespace pyro {
namespace {

struct SuiteList {
  std::vector<std::string> runs;
};

Codec<SuiteList> suiteListCodec() {
  using namespace codec;
  const Codec<std::string> subfolder =
      checked(text(), [](const Node& node, const std::string& name) {
        if (name.empty() || name.starts_with('.') || Path(name).filename() != name)
          node.refuse("the name of a subfolder");
      });
  return record<SuiteList>(
      {formatKey<SuiteList>(1), required(key("runs", &SuiteList::runs, list(subfolder, 1)))});
}

}  // namespace

Path suiteListPath(const Path& folder) {
  return folder / "suite-runs.json";
}

bool holdsSuite(const Path& folder) {
  return pathExists(suiteListPath(folder));
}

std::vector<Path> runFoldersIn(const Path& folder) {
  if (!holdsSuite(folder)) return {folder};
  const std::string source = suiteListPath(folder);
  const Json document = parseEditedJson(readFile(source), source);
  std::vector<Path> runs;
  for (const std::string& name : suiteListCodec().decode(Node(document, source)).runs)
    runs.push_back(folder / name);
  return runs;
}

void writeSuiteList(const Path& folder, const std::vector<Path>& runs) {
  SuiteList list;
  for (const Path& run : runs) list.runs.push_back(run.filename());
  writeFile(suiteListPath(folder), indented(suiteListCodec().write(list)));
}

}  // namespace pyro

#include "tune/folder.hpp"

#include "base/error.hpp"
#include "base/ledger.hpp"
#include "scenario/document.hpp"

namespace pyro::tune {
namespace {

Json identityOf(const Profile& machine, const Json& scenario, bool minimalLimits) {
  return JsonObject{{"device", machine.device},
                    {"driver", machine.driver},
                    {"shader_hash", machine.shaderHash},
                    {"minimal_limits", minimalLimits},
                    {"scenario", scenario}};
}

bool holdsText(const Path& file, std::string_view text) {
  return pathExists(file) && readFile(file).find(text) != std::string::npos;
}

}  // namespace

bool Folder::holdsTuningFiles() const {
  // A start that a full disk has cut short leaves a profile without entries, and that holds
  // nothing.
  return holdsText(profilePath(), R"("kernel")") ||
         std::ranges::any_of(std::array{headerPath(), tablePath(), journalPath(), identityPath()},
                             pathExists);
}

bool Folder::holdsOwnScenario() const {
  const Path path = scenarioPath();
  return pathExists(path) && !isSameFile(path, source_) && holdsText(path, scenarioMark);
}

// A profile is often kept in a repository without the rest, so each file is known by its contents.
void Folder::refuseForeignFiles(bool writesScenario) const {
  const auto require = [](const Path& file, bool isOwn) {
    if (pathExists(file) && !isOwn) throw InputError("{}", describeForeignFile(file));
  };
  for (const auto& [file, mark] : {std::pair(profilePath(), R"("shader_hash")"),
                                   {identityPath(), R"("shader_hash")"},
                                   {headerPath(), "`pyrobench tune`"},
                                   {pagePath(), R"({"tuning":)"},
                                   {tablePath(), "kind,phase,case,"}})
    require(file, holdsText(file, mark));
  require(journalPath(), canBeResumed() || holdsText(journalPath(), R"({"trial":)"));
  if (writesScenario) require(scenarioPath(), holdsOwnScenario());
}

void Folder::start(const Profile& machine, const Json& scenario, bool minimalLimits) const {
  writeScenario(std::nullopt);
  for (const Path& path : {headerPath(), tablePath(), pagePath(), journalPath(), identityPath()})
    removeFile(path);
  // At once, because --profile may be the very file that this replaces.
  writeProfile(machine);
  writeFile(identityPath(), indented(identityOf(machine, scenario, minimalLimits)));
}

void Folder::resume(const Profile& machine, const Json& scenario, bool minimalLimits) const {
  const auto changes = differences(parseJson(readFile(identityPath()), identityPath().string()),
                                   identityOf(machine, scenario, minimalLimits));
  if (!changes.empty())
    throw InputError("cannot resume {}, because it began with something else: {}", path_.string(),
                     changes.front());
}

void Folder::writeProfile(const Profile& profile) const {
  writeFile(profilePath(), indented(profileCodec().write(profile)));
}

void Folder::writeScenario(const std::optional<Scenario>& tuned) const {
  if (tuned) return writeFile(scenarioPath(), indented(writeMinimalScenario(*tuned, path_)));
  if (holdsOwnScenario()) removeFile(scenarioPath());
}

}  // namespace pyro::tune

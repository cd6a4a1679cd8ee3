#include "cli/revision.hpp"

#include "base/command.hpp"
#include "base/error.hpp"
#include "base/scope_exit.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "workload/workload.hpp"

namespace pyro::cli {
namespace {

bool isScenarioFile(const std::string& source) {
  return pathExists(source) && !isFolder(source);
}

// The file itself may be a link, which a commit can point elsewhere, so only its folder is
// resolved.
Path realPathOf(const Path& path) {
  const Path whole = std::filesystem::current_path() / path;
  return (std::filesystem::weakly_canonical(whole.parent_path()) / whole.filename())
      .lexically_normal();
}

}  // namespace

void SideFlags::declare(Arguments& arguments) {
  suite.changes.declareChanges(arguments);
  arguments.text(
      {"--build", "COMMAND", "A shell command that builds each commit, in a copy of its files"},
      build);
  device.declare(arguments);
}

codec::Named<Scenario> SideFlags::loadScenarios() {
  codec::Named<Scenario> named = suite.loadAll();
  std::vector<Scenario> scenarios;
  for (const auto& [source, scenario] : named) scenarios.push_back(scenario);
  edits.fitTo(scenarios);
  return named;
}

std::optional<RunJob> SideFlags::jobInPlace(Scenario scenario) const {
  if (!suite.selectsCasesOf(scenario)) return std::nullopt;
  extras.applyTo(scenario.measure);
  RunHeader plan{.filter = suite.changes.filter, .scenario = std::move(scenario)};
  plan.caseNames = chooseCases(plan);
  return RunJob(std::move(plan), device);
}

git::Repository SideFlags::findRepository() const {
  std::vector<Path> inputs;
  std::ranges::copy_if(suite.sources, std::back_inserter(inputs), isScenarioFile);
  const size_t scenarioFiles = inputs.size();
  for (const std::string& path : {device.shaderFolder, device.profile}) {
    if (!path.empty()) inputs.emplace_back(path);
  }
  if (inputs.empty())
    throw InputError(
        "an embedded scenario is the same at every commit; give a file, --shaders or --profile");
  std::string whyNot;
  std::optional<git::Repository> repository = git::Repository::around(".");
  if (!repository || !liesWithin(inputs.front(), repository->root()))
    repository = git::Repository::around(
        isFolder(inputs.front()) ? inputs.front() : realPathOf(inputs.front()).parent_path(),
        &whyNot);
  if (!repository)
    throw InputError("{} is in no git repository: {}", inputs.front().string(), whyNot);
  for (const Path& file : std::span(inputs).first(scenarioFiles)) {
    if (!liesWithin(file, repository->root()))
      throw InputError("{} lies outside the repository {}", file.string(),
                       repository->root().string());
  }
  return *repository;
}

void Revision::switchTo(const git::Commit& commit) {
  commit_ = commit;
  name_ = git::shortName(commit);
  checkout_.switchTo(commit);
  for (const std::string& source : borrowed_) writeFile(inCheckout(source), readFile(source));
  build();
}

void Revision::copyWorkingTree() {
  name_ = "the working tree";
  checkout_.copyWorkingTree();
  build();
}

void Revision::build() const {
  if (flags_.build.empty()) return;
  warn("building " + name_);
  const Path here = liesWithin(".", repository_.root()) ? inCheckout(".") : checkout_.root();
  createFolder(here);
  const CommandResult result = runCommand(
      {"sh", "-c", flags_.build}, {.folder = here,
                                   .patienceSeconds = std::numeric_limits<double>::infinity(),
                                   .environment = {{"PYROBENCH_WORKING_TREE", repository_.root()}},
                                   .standardOutput = StandardOutput::shown});
  if (!result.failure.empty()) throw InputError("the build of {} {}", name_, result.failure);
}

Path Revision::inCheckout(const Path& path) const {
  const Path relative = realPathOf(path).lexically_relative(repository_.root());
  return *relative.begin() == ".." ? realPathOf(path)
                                   : (checkout_.root() / relative).lexically_normal();
}

std::optional<Scenario> Revision::find(const std::string& source, const Scenario& present) const {
  try {
    if (!isScenarioFile(source)) return load(source);
    const Path own = inCheckout(source);
    if (pathExists(own) && !liesWithin(own, checkout_.root()))
      throw InputError(
          "{} is a link that leads out of the commit, so every commit would find the same file; "
          "make it relative",
          source);
    if (pathExists(own)) return load(own);
  } catch (const InputError& error) {
    failWith(error);
  }
  for (Scenario& lost : lostScenarios()) {
    const auto isNowPresent = [&](const Case& each) {
      return flags_.edits.presentOf({each.name, lost.name, each.name}).scenario == present.name;
    };
    if (std::ranges::any_of(expandCases(lost), isNowPresent)) return std::move(lost);
  }
  return std::nullopt;
}

std::vector<Scenario> Revision::lostScenarios() const {
  std::vector<Scenario> lost;
  if (commit_.empty()) return lost;
  for (const std::string& file : repository_.filesOf(commit_)) {
    if (!file.ends_with(".json") || pathExists(repository_.root() / file)) continue;
    try {
      lost.push_back(load(checkout_.root() / file));
    } catch (const InputError&) {
      // Most JSON files are no scenarios.
      continue;
    }
  }
  return lost;
}

void Revision::borrow(const std::string& source) {
  writeFile(inCheckout(borrowed_.emplace_back(source)), readFile(source));
}

// A path in --set starts at the current folder, so that must be the commit's too.
Scenario Revision::load(const std::string& source) const {
  const Path before = std::filesystem::current_path();
  const Path here = inCheckout(".");
  createFolder(here);
  const ScopeExit goBack([&] {
    std::error_code gone;
    std::filesystem::current_path(before, gone);
  });
  std::filesystem::current_path(here);
  Scenario scenario = flags_.suite.load(source);
  scenario.folder = here / scenario.folder;
  return scenario;
}

// Large inputs are often downloaded or generated, and so are in no commit.
void Revision::borrowMissingData(const Scenario& scenario) const {
  for (const std::string& file : workloadOf(scenario).inputFilesOf(scenario)) {
    const Path wanted = (scenario.folder / file).lexically_normal();
    const Path original = repository_.root() / wanted.lexically_relative(checkout_.root());
    if (liesWithin(wanted, checkout_.root()) && !pathExists(wanted) && pathExists(original))
      copyFile(std::filesystem::canonical(original), wanted);
  }
}

// A commit from before the shaders were edited, or the card was tuned, has the built-in ones.
DeviceFlags Revision::deviceFlags() const {
  DeviceFlags device = flags_.device;
  for (std::string* path : {&device.shaderFolder, &device.profile}) {
    if (path->empty()) continue;
    const Path own = inCheckout(*path);
    const bool isIgnored = !pathExists(own) && repository_.ignores(realPathOf(*path));
    if (isIgnored && path == &device.shaderFolder)
      throw InputError("git ignores {}, so no commit has it; give a --build that makes it", *path);
    if (!isIgnored) *path = pathExists(own) ? own.string() : "";
  }
  return device;
}

// Both sides would run the same file, and no change of it could fail.
void Revision::refuseWorkingTreeFiles(const RunJob& job) const {
  const auto isWorkingTrees = [&](const Path& file) {
    return liesWithin(file, repository_.root()) && !liesWithin(file, checkout_.root());
  };
  const auto refuse = [&](const std::string& path) {
    throw InputError(
        "{} leads into the working tree, to {}, where every commit would find the same file; make "
        "that path or link relative",
        job.scenario().source, path);
  };
  const std::string root = repository_.root().string() + "/";
  if (job.run().workload().runsPrograms &&
      oneLine(writeScenario(job.scenario())).find(root) != std::string::npos)
    refuse(root);
  const ShaderLoader& shaders = job.flags().shaders;
  for (const Path& file : shaders.filesRead()) {
    if (isWorkingTrees(file)) refuse(file);
  }
  // A compiler may itself be installed there, in a folder that git ignores.
  for (const Path& path : shaders.pathsOfCompilers()) {
    if (pathExists(path) && !isFolder(path) && isWorkingTrees(path) &&
        !liesWithin(path, repository_.root() / ".git") &&
        !repository_.ignores(std::filesystem::canonical(path)))
      refuse(path);
  }
}

std::optional<RunJob> Revision::jobOf(Scenario scenario, const Filter& isWanted) const {
  flags_.extras.applyTo(scenario.measure);
  RunHeader plan{.scenario = scenario};
  for (const Case& each : expandCases(scenario)) {
    if (isWanted(flags_.edits.presentNameOf(each.name))) plan.caseNames.push_back(each.name);
  }
  if (plan.caseNames.empty()) return std::nullopt;
  const std::string& filter = flags_.suite.changes.filter;
  if (std::ranges::all_of(plan.caseNames, parseFilter(filter))) plan.filter = filter;
  try {
    borrowMissingData(scenario);
    RunJob job(std::move(plan), deviceFlags());
    refuseWorkingTreeFiles(job);
    return job;
  } catch (const InputError& error) {
    failWith(error);
  }
}

void Revision::failWith(const Error& error) const {
  throw InputError("in {}: {}", name_,
                   replaceAll(error.what(), checkout_.root().string() + "/", ""));
}

}  // namespace pyro::cli

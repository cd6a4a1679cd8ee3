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

std::optional<RunHeader> SideFlags::planOf(Scenario scenario) const {
  if (!suite.selectsCasesOf(scenario)) return std::nullopt;
  extras.applyTo(scenario.measure);
  RunHeader plan{.filter = suite.changes.filter, .scenario = std::move(scenario)};
  plan.caseNames = chooseCases(plan);
  return plan;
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

bool Revision::has(const std::string& source) const {
  return !isScenarioFile(source) || pathExists(inCheckout(source));
}

void Revision::borrow(const std::string& source) {
  writeFile(inCheckout(borrowed_.emplace_back(source)), readFile(source));
}

// A path in --set starts at the current folder, so that must be the commit's too.
Scenario Revision::load(const std::string& source) const {
  const std::string own = isScenarioFile(source) ? inCheckout(source).string() : source;
  const Path before = std::filesystem::current_path();
  const Path here = inCheckout(".");
  createFolder(here);
  const ScopeExit goBack([&] {
    std::error_code gone;
    std::filesystem::current_path(before, gone);
  });
  std::filesystem::current_path(here);
  Scenario scenario = flags_.suite.load(own);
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

// Both sides would run the same file, and no change of it could fail.
void Revision::refuseWorkingTreeFiles(const RunJob& job) const {
  const std::string root = repository_.root().string() + "/";
  const auto isWorkingTrees = [&](const Path& file) {
    return liesWithin(file, repository_.root()) && !liesWithin(file, checkout_.root());
  };
  const bool commandLeadsThere =
      job.run().workload().runsPrograms &&
      oneLine(writeScenario(job.scenario())).find(root) != std::string::npos;
  if (commandLeadsThere || std::ranges::any_of(job.flags().shaders.filesRead(), isWorkingTrees)) {
    throw InputError(
        "{} has a path or a link that leads into the working tree, {}, where every commit would "
        "find the same file; make it relative",
        job.scenario().source, root);
  }
}

std::optional<RunJob> Revision::jobOf(const std::string& source,
                                      const std::optional<std::set<std::string>>& cases) const {
  try {
    std::optional<RunHeader> plan = flags_.planOf(load(source));
    if (plan && cases)
      std::erase_if(plan->caseNames,
                    [&](const std::string& name) { return !cases->contains(name); });
    if (!plan || plan->caseNames.empty()) return std::nullopt;
    borrowMissingData(plan->scenario);
    DeviceFlags device = flags_.device;
    // A commit from before the shaders were edited, or the card was tuned, has the built-in ones.
    for (std::string* path : {&device.shaderFolder, &device.profile}) {
      if (path->empty()) continue;
      const Path own = inCheckout(*path);
      if (!pathExists(own) && repository_.ignores(realPathOf(*path))) continue;
      *path = pathExists(own) ? own.string() : "";
    }
    RunJob job(std::move(*plan), device);
    refuseWorkingTreeFiles(job);
    return job;
  } catch (const InputError& error) {
    throw InputError("in {}: {}", name_,
                     replaceAll(error.what(), checkout_.root().string() + "/", ""));
  }
}

}  // namespace pyro::cli

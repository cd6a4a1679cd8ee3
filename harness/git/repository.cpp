#include "git/repository.hpp"

#include "base/command.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace pyro::git {
namespace {

CommandResult runGit(const Path& folder, std::vector<std::string> arguments,
                     const Environment& environment = {}) {
  // By default, even `git status` rewrites the index.
  arguments.insert(arguments.begin(), {"git", "--no-optional-locks", "-c", "core.fsmonitor=false"});
  return runCommand(arguments, {.folder = folder,
                                .patienceSeconds = std::numeric_limits<double>::infinity(),
                                .environment = environment,
                                .standardOutput = StandardOutput::keptApart});
}

std::string complaintOf(const CommandResult& result) {
  return result.output.empty() ? "git " + result.failure : validUtf8(trimmed(result.output));
}

std::string firstLineOf(const std::string& text) {
  return text.substr(0, text.find('\n'));
}

std::vector<Commit> commitsIn(const std::string& listing) {
  std::vector<Commit> commits;
  for (const std::string& line : split(listing, '\n')) {
    if (!line.empty()) commits.push_back(line.substr(0, line.find(' ')));
  }
  return commits;
}

}  // namespace

std::string shortName(const Commit& commit) {
  return commit.substr(0, 10);
}

std::optional<Repository> Repository::around(const Path& folder, std::string* whyNot) {
  const CommandResult result = runGit(folder, {"rev-parse", "--show-toplevel"});
  if (result.failure.empty()) return Repository(firstLineOf(result.standardOutput));
  if (whyNot) *whyNot = complaintOf(result);
  return std::nullopt;
}

std::string Repository::ask(std::vector<std::string> arguments,
                            const Environment& environment) const {
  CommandResult result = runGit(root_, std::move(arguments), environment);
  if (!result.failure.empty()) throw InputError("{}: {}", root_.string(), complaintOf(result));
  return std::move(result.standardOutput);
}

std::optional<std::string> Repository::tryToAsk(std::vector<std::string> arguments) const {
  const CommandResult result = runGit(root_, std::move(arguments));
  return result.failure.empty() ? std::optional(firstLineOf(result.standardOutput)) : std::nullopt;
}

std::string Repository::adviceIfShallow() const {
  if (tryToAsk({"rev-parse", "--is-shallow-repository"}) != "true") return "";
  return ". This is a shallow clone: fetch the rest with `git fetch --unshallow`, or check out "
         "with "
         "`fetch-depth: 0` on GitHub and `GIT_DEPTH: 0` on GitLab";
}

Commit Repository::resolve(const std::string& revision) const {
  const auto find = [&](const std::string& name) {
    return tryToAsk({"rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}"});
  };
  if (const auto commit = find(revision); commit && !commit->starts_with('^')) return *commit;
  throw InputError(
      "unknown revision {}: {} has no such commit{}{}", revision, root_.string(),
      find("origin/" + revision) ? fmt::format(" (did you mean origin/{}?)", revision) : "",
      adviceIfShallow());
}

Commit Repository::mergeBaseWithHead(const std::string& revision) const {
  if (const auto base = tryToAsk({"merge-base", resolve(revision), resolve("HEAD")})) return *base;
  throw InputError("{} and HEAD have no commit in common{}", revision, adviceIfShallow());
}

std::string Repository::subjectOf(const Commit& commit) const {
  return validUtf8(firstLineOf(ask({"log", "-1", "--no-show-signature", "--format=%s", commit})));
}

bool Repository::isDirty() const {
  return !ask({"status", "--porcelain", "--untracked-files=no"}).empty();
}

bool Repository::ignores(const Path& path) const {
  return tryToAsk({"check-ignore", "--", path}).has_value();
}

std::vector<std::string> Repository::filesOf(const Commit& commit) const {
  std::vector<std::string> files = split(ask({"ls-tree", "-r", "-z", "--name-only", commit}), '\0');
  std::erase(files, "");
  return files;
}

std::vector<Commit> Repository::commitsBetween(const Commit& first, const Commit& last) const {
  return commitsIn(ask({"rev-list", "--ancestry-path", last, "^" + first}));
}

std::vector<Commit> Repository::bisectionOrder(const Commit& bad,
                                               const std::vector<Commit>& good) const {
  std::vector<std::string> arguments{"rev-list", "--bisect-all", bad};
  for (const Commit& commit : good) arguments.push_back("^" + commit);
  return commitsIn(ask(arguments));
}

}  // namespace pyro::git

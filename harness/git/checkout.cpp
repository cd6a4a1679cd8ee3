#include "git/checkout.hpp"

#include "base/text.hpp"

namespace pyro::git {
namespace {

// The repository whose working tree starts at the folder.
std::optional<Repository> submoduleAt(const Path& folder) {
  return pathExists(folder / ".git") ? Repository::around(folder) : std::nullopt;
}

void copyFilesOf(const Repository& repository, const Path& target) {
  const std::string listing = repository.ask(
      {"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate"});
  for (const std::string& name : split(listing, '\0')) {
    throwIfInterrupted();
    if (name.empty()) continue;
    const Path source = repository.root() / name;
    std::error_code deleted;
    const std::filesystem::file_status status = std::filesystem::symlink_status(source, deleted);
    if (is_regular_file(status) || is_symlink(status)) {
      copyFile(source, target / name);
    } else if (const auto submodule = submoduleAt(source)) {
      copyFilesOf(*submodule, target / name);
    }
  }
}

}  // namespace

Checkout::Checkout(const Repository& repository)
    : repository_(repository), root_(std::filesystem::canonical(scratch_.path()) / "files") {
  createFolder(root_);
}

void Checkout::switchTo(const Commit& commit) const {
  writeTree(repository_, commit, root_);
}

void Checkout::copyWorkingTree() const {
  copyFilesOf(repository_, root_);
}

void Checkout::writeTree(const Repository& repository, const Commit& commit,
                         const Path& target) const {
  createFolder(target);
  // These settings of the user's would leave files out, run their hooks, or write into .git.
  repository.ask(
      {"-c", "core.sparseCheckout=false", "-c", "core.hooksPath=/dev/null", "-c",
       "core.splitIndex=false", "--work-tree", target, "read-tree", "--reset", "-u",
       "--no-recurse-submodules", commit},
      {{"GIT_INDEX_FILE", root_.parent_path() / ("index-" + hashText(target.string()))}});
  if (!pathExists(target / ".gitmodules")) return;
  // A submodule's entry is "160000 commit HASH", a tab, and its path.
  for (const std::string& entry : split(repository.ask({"ls-tree", "-r", "-z", commit}), '\0')) {
    if (!entry.starts_with("160000 ")) continue;
    const size_t tab = entry.find('\t');
    const std::string name = entry.substr(tab + 1);
    if (const auto submodule = submoduleAt(repository.root() / name))
      writeTree(*submodule, submodule->resolve(split(entry.substr(0, tab), ' ').back()),
                target / name);
  }
}

}  // namespace pyro::git

#include "cli/ci.hpp"

#include "base/text.hpp"
#include "cli/console.hpp"

namespace pyro::cli {

Labels labelsFromCi() {
  Labels labels;
  const auto take = [&](const char* label, std::initializer_list<const char*> variables) {
    for (const char* variable : variables) {
      if (const auto value = environmentVariable(variable)) labels.try_emplace(label, *value);
    }
  };
  // GitHub, GitLab, Buildkite, CircleCI, Azure Pipelines and Jenkins.
  take("commit", {"GITHUB_SHA", "CI_COMMIT_SHA", "BUILDKITE_COMMIT", "CIRCLE_SHA1",
                  "BUILD_SOURCEVERSION", "GIT_COMMIT"});
  take("branch", {"GITHUB_REF_NAME", "CI_COMMIT_REF_NAME", "BUILDKITE_BRANCH", "CIRCLE_BRANCH",
                  "BUILD_SOURCEBRANCHNAME", "GIT_BRANCH"});
  return labels;
}

void summarize(const std::string& markdown) {
  if (const auto file = environmentVariable("GITHUB_STEP_SUMMARY"))
    return appendToFile(*file, markdown + "\n\n");
  print("\n" + markdown + "\n");
}

void annotate(const std::string& message) {
  if (environmentVariable("GITHUB_ACTIONS") || environmentVariable("GITHUB_STEP_SUMMARY"))
    printLine("::warning title=pyrobench::" + replaceAll(message, "%", "%25"));
}

}  // namespace pyro::cli

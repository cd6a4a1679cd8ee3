#include "cli/ci.hpp"

#include "base/text.hpp"
#include "cli/console.hpp"

namespace pyro::cli {

namespace {

// Those of GitHub, GitLab, Buildkite, CircleCI, Azure Pipelines and Jenkins, by the label.
const std::map<std::string, std::vector<const char*>>& labelVariables() {
  static const std::map<std::string, std::vector<const char*>> variables{
      {"commit",
       {"GITHUB_SHA", "CI_COMMIT_SHA", "BUILDKITE_COMMIT", "CIRCLE_SHA1", "BUILD_SOURCEVERSION",
        "GIT_COMMIT"}},
      {"branch",
       {"GITHUB_REF_NAME", "CI_COMMIT_REF_NAME", "BUILDKITE_BRANCH", "CIRCLE_BRANCH",
        "BUILD_SOURCEBRANCHNAME", "GIT_BRANCH"}},
      {"pull_request",
       {"GITHUB_HEAD_REF", "CI_MERGE_REQUEST_IID", "BUILDKITE_PULL_REQUEST", "CIRCLE_PULL_REQUEST",
        "SYSTEM_PULLREQUEST_PULLREQUESTID", "CHANGE_ID"}}};
  return variables;
}

}  // namespace

Labels labelsFromCi() {
  Labels labels;
  for (const auto& [label, variables] : labelVariables()) {
    for (const char* variable : variables) {
      // Buildkite says "false" outside a pull request.
      if (const auto value = environmentVariable(variable); value && value != "false")
        labels.try_emplace(label, validUtf8(*value));
    }
  }
  return labels;
}

Environment withoutCiLabels() {
  Environment blanks;
  for (const auto& [label, variables] : labelVariables()) {
    for (const char* variable : variables) {
      if (environmentVariable(variable)) blanks[variable] = "";
    }
  }
  return blanks;
}

bool hasJobSummary() {
  return environmentVariable("GITHUB_STEP_SUMMARY").has_value();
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

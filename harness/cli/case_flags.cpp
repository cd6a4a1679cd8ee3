#include "cli/case_flags.hpp"

#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace pyro::cli {
namespace {

// Where `part` stands whole between the slashes of a case's name.
size_t placeOfPart(const std::string& name, const std::string& part) {
  return ("/" + name + "/").find("/" + part + "/");
}

bool hasPart(const std::string& name, const std::string& part) {
  return placeOfPart(name, part) != std::string::npos;
}

bool lists(const CaseList& night, const std::string& name) {
  return std::ranges::count(night, name, &ListedCase::name) > 0;
}

}  // namespace

void CaseFlags::declare(Arguments& arguments) {
  declareRename(arguments);
  arguments.texts({"--drop", "REGEX", "These cases are gone on purpose"}, drops_);
}

void CaseFlags::declareRename(Arguments& arguments) {
  arguments.texts({"--rename", "OLD=NEW", "A case, a variant or a scenario has a new name"},
                  renameTexts_);
}

void CaseFlags::fitTo(const std::vector<Scenario>& scenarios) {
  scenarioOfCase_.clear();
  renames_.clear();
  dropFilters_.clear();
  std::vector<std::string> names;
  for (const Scenario& scenario : scenarios) {
    for (const Case& subject : expandCases(scenario))
      scenarioOfCase_[names.emplace_back(subject.name)] = scenario.name;
  }
  for (const std::string& pattern : drops_) {
    if (pattern.empty()) throw InputError("--drop: the value is empty");
    dropFilters_.push_back(parseFilter(pattern));
  }
  for (const std::string& text : renameTexts_) {
    const size_t equals = text.find('=');
    if (equals == 0 || equals >= text.size() - 1 || text.empty())
      throw InputError("--rename {}: expected OLD=NEW", text);
    const Rename& rename =
        renames_.emplace_back(Rename{text.substr(0, equals), text.substr(equals + 1)});
    const auto isNew = [&](const std::string& name) { return hasPart(name, rename.to); };
    if (!names.empty() && std::ranges::none_of(names, isNew)) {
      throw InputError("--rename {}: no case is called {}{}; names look like {}", text, rename.to,
                       suggestion(rename.to, names), names.front());
    }
  }
}

std::optional<ListedCase> CaseFlags::renamed(const ListedCase& listed, const Rename& rename) const {
  if (!hasPart(listed.name, rename.from) || scenarioOfCase_.contains(listed.name))
    return std::nullopt;
  std::string name = listed.name;
  name.replace(placeOfPart(name, rename.from), rename.from.size(), rename.to);
  if (!scenarioOfCase_.contains(name)) return std::nullopt;
  return ListedCase{listed.recorded, scenarioOfCase_.at(name), name};
}

void CaseFlags::renameInBaseline(const std::vector<CaseList*>& nights, const Rename& rename) const {
  std::set<std::string> newNames;
  bool isDone = nights.empty();
  for (const CaseList* night : nights) {
    for (const ListedCase& listed : *night) {
      isDone = isDone || hasPart(listed.name, rename.to);
      const std::optional<ListedCase> now = renamed(listed, rename);
      if (now && lists(*night, now->name))
        throw InputError(
            "--rename {}={}: the baseline has both {} and {}; --drop the one that is gone",
            rename.from, rename.to, listed.name, now->name);
      if (now) newNames.insert(now->name);
    }
  }
  if (newNames.empty() && !isDone) {
    throw InputError(
        "--rename {0}={1}: the baseline has no case {0} that the scenarios no longer have",
        rename.from, rename.to);
  }
  for (CaseList* night : nights) {
    // If it ran before the rename was given, it joined as a new case, and was never judged.
    std::erase_if(*night, [&](const ListedCase& each) { return newNames.contains(each.name); });
    for (ListedCase& listed : *night) listed = renamed(listed, rename).value_or(listed);
  }
}

void CaseFlags::editBaseline(const std::vector<CaseList*>& nights) const {
  for (const Rename& rename : renames_) renameInBaseline(nights, rename);
  for (CaseList* night : nights)
    std::erase_if(*night, [&](const ListedCase& each) { return drops(each.name); });
}

void CaseFlags::editHistory(CaseList& night) const {
  for (const Rename& rename : renames_) {
    for (ListedCase& listed : night) {
      if (const auto now = renamed(listed, rename); now && !lists(night, now->name)) listed = *now;
    }
  }
}

ListedCase CaseFlags::presentOf(ListedCase listed) const {
  for (const Rename& rename : renames_) listed = renamed(listed, rename).value_or(listed);
  return listed;
}

// A case that still runs would come back as a new one, with whatever time it has by then.
bool CaseFlags::drops(const std::string& name) const {
  return !scenarioOfCase_.contains(name) &&
         std::ranges::any_of(dropFilters_, [&](const Filter& isNamed) { return isNamed(name); });
}

std::vector<Run> CaseFlags::appliedTo(const std::vector<Run>& runs) const {
  std::vector<Run> edited;
  for (const Run& run : runs) {
    CaseList cases = listOfCases(run.header.scenario.name, run.header.caseNames);
    editHistory(cases);
    std::erase_if(cases, [&](const ListedCase& each) { return drops(each.name); });
    std::ranges::move(withListedCases(run, cases), std::back_inserter(edited));
  }
  return edited;
}

}  // namespace pyro::cli

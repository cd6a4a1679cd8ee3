#include "analysis/edited_passes.hpp"

#include "record/figures.hpp"

namespace pyro {
namespace {

// Nothing if the name has no hash.
std::optional<std::string> withoutHash(const std::string& name) {
  constexpr size_t digits = 8;
  const size_t hyphen = name.find_last_not_of("0123456789abcdef");
  if (hyphen == std::string::npos || name[hyphen] != '-' || name.size() != hyphen + 1 + digits)
    return std::nullopt;
  return name.substr(0, hyphen);
}

}  // namespace

std::map<std::string, std::string> editedPasses(const CaseRecord& before, const CaseRecord& after) {
  const std::vector<PassTime> old = passTimes(before);
  const std::vector<PassTime> now = passTimes(after);
  std::map<std::string, std::string> names;
  for (size_t i = 0; i < old.size() && old.size() == now.size(); ++i) {
    if (withoutHash(old[i].pass) && withoutHash(old[i].pass) == withoutHash(now[i].pass) &&
        std::ranges::count(now, old[i].pass, &PassTime::pass) == 0 &&
        std::ranges::count(old, now[i].pass, &PassTime::pass) == 0)
      names[old[i].pass] = now[i].pass;
  }
  return names;
}

CaseRecord withPassesRenamed(CaseRecord record, const std::map<std::string, std::string>& names) {
  for (Round& round : record.rounds) {
    for (PassTime& pass : round.passes) {
      if (names.contains(pass.pass)) pass.pass = names.at(pass.pass);
    }
  }
  return record;
}

}  // namespace pyro

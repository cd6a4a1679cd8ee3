// How a scenario's own passes appear in JSON.

#include <set>

#include "base/filter.hpp"
#include "base/text.hpp"
#include "explosion/passes/pass.hpp"
#include "explosion/reading/case_setup.hpp"
#include "scenario/codecs.hpp"
#include "shader/loading.hpp"

namespace pyro::explosion {
namespace {

using namespace codec;

// One name may stand for a list of one.
Codec<std::vector<std::string>> namesAmong(const std::vector<std::string>& allowed, size_t fewest) {
  const Codec<std::string> name = oneNameOf(allowed);
  const auto names = list(name, fewest, allowed.size());
  return {[=](const Node& node, std::vector<std::string>& values) {
            values = node.value().is_string() ? std::vector{name.decode(node)} : names.decode(node);
            if (std::set(values.begin(), values.end()).size() < values.size())
              node.refuse("each name once");
          },
          [=](const std::vector<std::string>& values) {
            return values.empty() ? Json() : names.write(values);
          },
          eitherSchema(names.schema, name.schema)};
}

std::vector<std::string> fieldNames(bool toWrite) {
  using enum Field::Storage;
  std::vector<std::string> names;
  for (const Field& field : allFields()) {
    if (field.storage != lastChannel && field.storage != solidBits &&
        !(toWrite && field.storage == lookupTable))
      names.emplace_back(field.name);
  }
  return names;
}

// Names that are the same in this form would share their defines in a tuning.
std::string asInDefines(const std::string& name) {
  return replaceAll(lowercase(name), "-", "_");
}

void checkPass(const Node& node, const OwnPass& pass) {
  if (!wholeMatch("[A-Za-z][A-Za-z0-9_-]{0,59}")(pass.name.substr(0, 100)) ||
      lowercase(pass.name) == "none")
    node.member("name").refuse("up to 60 letters, digits, _ and -, which start with a letter");
  if (std::ranges::count(builtInPassNames(), asInDefines(pass.name)) > 0 ||
      shader::isEmbeddedKernel(asInDefines(pass.name)))
    node.member("name").refuse("a name that no built-in pass or kernel has");
  if (!shader::languageOf(pass.source))
    node.member("source").refuse("GLSL (.comp, .glsl), HLSL (.hlsl, .compute) or SPIR-V (.spv)");
  if (pass.replaces.empty() == !pass.after)
    node.fail("a pass needs one of \"replaces\" and \"after\"");
}

void checkNamesDiffer(const Node& node, const std::vector<OwnPass>& passes) {
  std::set<std::string> names;
  for (size_t i = 0; i < passes.size(); ++i) {
    if (!names.insert(asInDefines(passes[i].name)).second)
      node.item(i).member("name").refuse("a name unlike those of the other passes");
  }
}

}  // namespace

const Codec<std::vector<OwnPass>>& ownPassesCodec() {
  constexpr size_t maxPasses = 64;
  static const auto passes = checked(
      list(checked(
               object<OwnPass>({
                   required(key("name", &OwnPass::name, text())),
                   required(key("source", &OwnPass::source, pathCodec(),
                                "A GLSL, HLSL or SPIR-V file, relative to the scenario.")),
                   key("entry", &OwnPass::entry, optional(nameCodec()),
                       "Its function. By default main."),
                   key("reads", &OwnPass::reads, namesAmong(fieldNames(false), 0)),
                   required(key("writes", &OwnPass::writes, namesAmong(fieldNames(true), 1),
                                "It gets a thread for each cell of the first.")),
                   key("replaces", &OwnPass::replaces, namesAmong(builtInPassNames(), 0),
                       "The passes whose work it does, and against whose reference it is checked."),
                   key("after", &OwnPass::after, optional(oneNameOf(builtInPassNames())),
                       "The pass that it follows."),
                   key("robust", &OwnPass::robust, optional(flag()),
                       "Whether what is out of bounds reads as 0 and is not written. It does by "
                       "default in HLSL."),
               }),
               checkPass),
           0, maxPasses),
      checkNamesDiffer);
  return passes;
}

}  // namespace pyro::explosion

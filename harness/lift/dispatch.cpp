#include "lift/dispatch.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "custom/codecs.hpp"
#include "shader/accesses.hpp"
#include "shader/validation.hpp"

namespace pyro::lift {
namespace {

Part partAt(const Json& logged, const Path& data) {
  Part part{.before = data / logged["before"].get<std::string>()};
  if (logged.contains("after")) part.after = data / logged["after"].get<std::string>();
  if (logged.contains("memory")) {
    logged["memory"].get_to(part.owner);
    logged["offset"].get_to(part.offset);
    part.levels = {{0, logged["bytes"].get<size_t>()}};
    return part;
  }
  logged["image"].get_to(part.owner);
  logged["format"].get_to(part.format);
  logged["shape"].get_to(part.shape);
  logged["plane"].get_to(part.plane);
  logged["mip"].get_to(part.mip);
  logged["layer"].get_to(part.layer);
  logged["layers"].get_to(part.layers);
  for (const Json& level : logged["levels"])
    part.levels.push_back({level[0].get<size_t>(), level[1].get<size_t>()});
  return part;
}

Element elementAt(const Json& logged) {
  return {logged.contains("part") ? std::optional(logged["part"].get<size_t>()) : std::nullopt,
          logged.value("sampler", ""), logged.value("format", "")};
}

// The shader cannot have reached an element that was empty, so any other can stand in for it.
std::vector<Element> elementsOf(const shader::Declaration& declared, const Json& bindings) {
  for (const Json& binding : bindings) {
    if (binding["set"] != declared.slot.set || binding["binding"] != declared.slot.binding)
      continue;
    const auto& logged = binding["elements"].get_ref<const JsonArray&>();
    const Json& any = *std::ranges::find_if_not(logged, &Json::is_null);
    std::vector<Element> elements(declared.count > 0 ? declared.count : logged.size());
    for (size_t i = 0; i < elements.size(); ++i)
      elements[i] = elementAt(i < logged.size() && !logged[i].is_null() ? logged[i] : any);
    return elements;
  }
  throw InputError("its binding {} was not copied", declared.slot.pair());
}

void addBindings(const Json& bindings, Dispatch& dispatch) {
  for (const shader::Declaration& declared : dispatch.interface.declarations) {
    const std::vector<Element>& elements =
        dispatch.elements.emplace_back(elementsOf(declared, bindings));
    const bool writes = shader::accessOf(dispatch.module, declared).writes;
    const std::string name = !declared.names.empty()
                                 ? declared.name()
                                 : fmt::format("{}_{}_{}", declared.isImage() ? "image" : "buffer",
                                               declared.slot.set, declared.slot.binding);
    for (size_t i = 0; i < elements.size(); ++i) {
      const auto& [part, sampler, format] = elements[i];
      if (!part) continue;
      dispatch.references.push_back(
          {*part, declared.isArray ? fmt::format("{}_{}", name, i) : name,
           format.empty() ? declared.type : custom::formatNamed(format).type, writes});
    }
  }
}

void addAddresses(const Json& addresses, Dispatch& dispatch) {
  for (const Json& address : addresses) {
    const auto offset = address[0].get<uint32_t>();
    for (const shader::Uniform& uniform : dispatch.interface.pushed) {
      if (!uniform.isUsed ||
          std::ranges::count(uniform.numbers, offset, &shader::Uniform::Number::offset) == 0)
        continue;
      address[1].get_to(dispatch.addresses[offset]);
      dispatch.references.push_back({dispatch.addresses[offset],
                                     replaceAll(uniform.name(), "offset ", "address_"),
                                     uniform.addressedType, true});
    }
  }
}

}  // namespace

Dispatch dispatchOf(const capture::Snapshot& snapshot, const capture::Kernel& kernel,
                    const Path& data) {
  const Json& line = snapshot.line;
  if (line.contains("refusal")) throw InputError("{}", line["refusal"].get<std::string>());
  const std::string code = readFile(data / line["code"].get<std::string>());
  shader::validate("its SPIR-V", shader::wordsIn("its SPIR-V", code));
  Dispatch dispatch{kernel.name, shader::parseModule("its SPIR-V", code, kernel.entry)};
  if (shader::followsStoredAddresses(dispatch.module))
    throw InputError("one of its buffers holds the address of another");
  line["robust"].get_to(dispatch.module.isRobust);
  for (const Json& constant : line["constants"])
    dispatch.constants.set(constant[0].get<uint32_t>(), constant[1].get<uint64_t>());
  dispatch.interface = shader::reflect(dispatch.module, dispatch.constants);
  line["subgroup_size"].get_to(dispatch.subgroupSize);
  for (int axis = 0; axis < 3; ++axis)
    line["groups"][static_cast<size_t>(axis)].get_to(dispatch.groups[axis]);
  line["pushed"].get_to(dispatch.pushed);
  dispatch.pushed.resize(dispatch.interface.pushBytes);
  for (const Json& part : line["parts"]) dispatch.parts.push_back(partAt(part, data));
  addBindings(line["bindings"], dispatch);
  addAddresses(line["addresses"], dispatch);
  if (line.contains("counts")) {
    dispatch.counts = line["counts"].get<size_t>();
    dispatch.references.push_back({*dispatch.counts, "group_counts", NumberType::uint32, false});
  }
  return dispatch;
}

}  // namespace pyro::lift

// The entries of `dispatches` in JSON.

#include <fmt/format.h>

#include "custom/codecs.hpp"
#include "scenario/codecs.hpp"
#include "shader/fault_kind.hpp"

namespace pyro::custom {
namespace {

using namespace codec;

struct ViewEntry {
  std::string resource;
  std::optional<Json> offset;
  std::optional<Json> size;
  std::optional<Json> mip;
  std::optional<Json> layer;
  std::optional<std::string> as;
};

struct DispatchEntry : CompileEntry {
  std::optional<std::string> name;
  std::string source;
  std::optional<std::string> entry;
  std::optional<std::vector<Json>> threads;
  std::optional<Json> groups;
  Named<Json> bind;
  Named<Json> values;
  std::optional<Json> repeat;
  std::optional<Json> bytes;
  std::optional<Json> subgroupSize;
  std::optional<Json> barrier;
  std::optional<std::vector<shader::FaultKind>> allow;
};

struct LoopEntry {
  Json repeat;
  std::optional<std::string> index;
  std::optional<std::vector<std::vector<std::string>>> swap;
  std::vector<Json> dispatches;
};

struct TransferEntry {
  std::optional<std::string> name;
  Json first;
  Json second;
};

// The same, with the standard form as its value.
template <class T>
Codec<Json> asJson(const Codec<T>& inner) {
  return {[inner](const Node& node, Json& value) { value = inner.write(inner.decode(node)); },
          [](const Json& value) { return value; }, inner.schema};
}

// `choose` gives the place of the form that a value is meant to have.
Codec<Json> oneFormOf(const std::vector<Codec<Json>>& forms, size_t (*choose)(const Json&)) {
  JsonArray schemas;
  for (const Codec<Json>& form : forms) schemas.push_back(form.schema);
  const auto shared = std::make_shared<const std::vector<Codec<Json>>>(forms);
  return {[=](const Node& node, Json& value) {
            const size_t form = choose(node.value());
            if (form >= shared->size()) node.fail("it is nested more deeply than the limit allows");
            (*shared)[form].read(node, value);
          },
          [](const Json& value) { return value; }, JsonObject{{"anyOf", schemas}}};
}

std::vector<std::string> viewTypes() {
  std::vector<std::string> types = bufferTypes();
  std::ranges::copy(imageFormatNames(), std::back_inserter(types));
  return types;
}

Codec<Json> viewCodec() {
  const auto number = optional(expressionCodec());
  static const Codec<Json> view =
      oneFormOf({asJson(text()),
                 asJson(object<ViewEntry>(
                     {required(key("resource", &ViewEntry::resource, text())),
                      key("offset", &ViewEntry::offset, number, "In bytes."),
                      key("size", &ViewEntry::size, number, "In bytes."),
                      key("mip", &ViewEntry::mip, number), key("layer", &ViewEntry::layer, number),
                      key("as", &ViewEntry::as, optional(oneNameOf(viewTypes())),
                          "The type or the format that the shader declares, if it is not that of "
                          "the resource.")}))},
                [](const Json& value) -> size_t { return value.is_object() ? 1 : 0; });
  return view;
}

// An array of descriptors takes a list, and so does an image with its way to sample.
Codec<Json> targetCodec(int depth) {
  constexpr size_t longest = 1024;
  std::vector<Codec<Json>> forms{viewCodec()};
  if (depth > 0) forms.push_back(asJson(list(targetCodec(depth - 1), 1, longest)));
  return oneFormOf(forms, [](const Json& value) -> size_t { return value.is_array() ? 1 : 0; });
}

// Numbers and addresses, in lists of any depth, or by the names of a struct's members.
void checkValue(const Node& node, const Json& value, bool isInList) {
  if (value.is_array()) {
    for (size_t i = 0; i < value.size(); ++i) checkValue(node.item(i), value[i], true);
  } else if (value.contains("address") && value.size() == 1) {
    viewCodec().decode(node.member("address"));
  } else if (value.is_object() && !isInList) {
    for (const auto& [name, member] : node.object()) checkValue(node.member(name), member, false);
  } else {
    expressionCodec().decode(node);
  }
}

Codec<Json> valueCodec() {
  Codec<Json> codec = checked(
      anything(), [](const Node& node, const Json& value) { checkValue(node, value, false); });
  codec.schema = eitherSchema(expressionsCodec().schema, JsonObject{{"type", "object"}});
  return codec;
}

Codec<Json> dispatchCodec() {
  const auto number = optional(expressionCodec());
  const Codec<Json> groups =
      oneFormOf({asJson(sidesCodec(3)), viewCodec()},
                [](const Json& value) -> size_t { return value.is_object() ? 1 : 0; });
  const auto dispatch = object(withCompileKeys<DispatchEntry>({
      key("name", &DispatchEntry::name, optional(nameCodec()),
          "By default that of its entry, or of its file."),
      required(key("source", &DispatchEntry::source, pathCodec())),
      key("entry", &DispatchEntry::entry, optional(nameCodec()),
          "Its function. By default main, or the first #pragma kernel."),
      key("threads", &DispatchEntry::threads, optional(sidesCodec(3)),
          "Along x, y and z. They are rounded up to whole groups."),
      key("groups", &DispatchEntry::groups, optional(groups),
          "In place of threads: the counts of groups, or the place in a buffer that has them."),
      key("bind", &DispatchEntry::bind, named(targetCodec(2), maxValues),
          "By the shader's names: a resource or a view, a way to sample, a list of both, or a list "
          "for an array."),
      key("values", &DispatchEntry::values, named(valueCodec(), maxValues),
          "Push constants, uniforms and specialization constants."),
      key("repeat", &DispatchEntry::repeat, number),
      key("bytes", &DispatchEntry::bytes, number,
          "What it must move. By default its resources, once each way."),
      key("subgroup_size", &DispatchEntry::subgroupSize, number, "The size to require."),
      key("barrier", &DispatchEntry::barrier, number,
          "With false, the next dispatch may overlap this one."),
      key("allow", &DispatchEntry::allow, optional(list(choice<shader::FaultKind>())),
          "The faults that are harmless in this shader, and do not fail its check."),
  }));
  return asJson(checked(dispatch, [](const Node& node, const DispatchEntry& entry) {
    if (entry.threads.has_value() == entry.groups.has_value())
      node.fail(R"(a dispatch needs one of "threads" and "groups")");
  }));
}

Codec<Json> transferCodec(const char* first, const char* second, const Codec<Json>& ofSecond) {
  return asJson(object<TransferEntry>({key("name", &TransferEntry::name, optional(nameCodec())),
                                       required(key(first, &TransferEntry::first, viewCodec())),
                                       required(key(second, &TransferEntry::second, ofSecond))}));
}

// `plain` are the forms that are no loops, and `depth` more loops may lie within each other.
Codec<std::vector<Json>> stepsWithin(const std::vector<Codec<Json>>& plain, int depth) {
  constexpr size_t mostEntries = 256;
  std::vector<Codec<Json>> forms = plain;
  if (depth > 0) {
    Codec<std::vector<Json>> body = stepsWithin(plain, depth - 1);
    // In full, each level would repeat the whole schema.
    body.schema = JsonObject{{"type", "array"}};
    forms.push_back(asJson(object<LoopEntry>({
        required(key("repeat", &LoopEntry::repeat, expressionCodec())),
        key("index", &LoopEntry::index, optional(nameCodec()),
            "It counts from 0, and can stand in expressions."),
        key("swap", &LoopEntry::swap, optional(list(list(text(), 2, 2), 0, maxValues)),
            "Pairs of resources whose names change places after each turn."),
        required(key("dispatches", &LoopEntry::dispatches, body)),
    })));
  }
  const auto choose = [](const Json& value) -> size_t {
    return value.contains("dispatches") ? 3
           : value.contains("fill")     ? 2
           : value.contains("copy")     ? 1
                                        : 0;
  };
  return list(oneFormOf(forms, choose), 0, mostEntries);
}

}  // namespace

Codec<std::vector<Json>> stepsCodec() {
  constexpr int deepestLoops = 4;
  static const Codec<std::vector<Json>> steps =
      stepsWithin({dispatchCodec(), transferCodec("copy", "to", viewCodec()),
                   transferCodec("fill", "value", expressionCodec())},
                  deepestLoops);
  // Those that hold this codec copy it many times over, and it is large.
  return {[](const Node& node, std::vector<Json>& value) { steps.read(node, value); },
          [](const std::vector<Json>& value) { return steps.write(value); }, steps.schema};
}

}  // namespace pyro::custom

#include "custom/codecs.hpp"

#include <fmt/format.h>

#include "custom/expression.hpp"
#include "scenario/codecs.hpp"
#include "shader/loading.hpp"

namespace pyro::custom {
namespace {

using namespace codec;

void checkExpressions(const Node& node, const Json& value) {
  if (!value.is_array()) expressionCodec().decode(node);
  for (size_t i = 0; value.is_array() && i < value.size(); ++i)
    checkExpressions(node.item(i), value[i]);
}

Codec<Named<Json>> definesCodec() {
  Codec<Json> value = checked(anything(), [](const Node& node, const Json& each) {
    const auto* text = each.get_ptr<const std::string*>();
    if (each.is_structured() ||
        (text && text->find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos))
      node.refuse("a number, a line of text, or null");
  });
  value.schema = JsonObject{{"type", JsonArray{"number", "string", "boolean", "null"}}};
  return checked(named(value, maxValues), [](const Node& node, const Named<Json>& defines) {
    for (const auto& [name, unused] : defines) {
      const size_t open = std::min(name.find('('), name.size());
      if (!isIdentifier(name.substr(0, open)) ||
          (open < name.size() && name.find_first_of(")\r\n") != name.size() - 1))
        node.member(name).fail(
            "a define needs a name as in C, which may have arguments, as twice(x) has");
    }
  });
}

}  // namespace

std::vector<std::string> bufferTypes() {
  std::vector<std::string> types = choiceNames<NumberType>();
  std::erase_if(types,
                [](const std::string& name) { return name.find("norm") != std::string::npos; });
  return types;
}

std::vector<std::string> imageFormatNames() {
  std::vector<std::string> names;
  for (const shader::NamedFormat& format : shader::imageFormats()) names.push_back(format.glsl);
  return names;
}

shader::Format formatNamed(const std::string& name) {
  const auto found = std::ranges::find(shader::imageFormats(), name, &shader::NamedFormat::glsl);
  if (found != shader::imageFormats().end()) return found->format;
  return {1, choice<NumberType>().decode(Node(name, name))};
}

Codec<Json> expressionCodec() {
  Codec<Json> codec = checked(anything(), [](const Node& node, const Json& value) {
    constexpr size_t longest = 1000;
    const auto* text = value.get_ptr<const std::string*>();
    if (text ? text->size() > longest : !value.is_number() && !value.is_boolean())
      node.refuse(fmt::format("a number, or an expression of up to {} bytes in a string", longest));
  });
  codec.schema = JsonObject{{"type", JsonArray{"number", "string", "boolean"}}};
  return codec;
}

Codec<Json> expressionsCodec() {
  Codec<Json> codec = checked(anything(), checkExpressions);
  codec.schema = eitherSchema(expressionCodec().schema, JsonObject{{"type", "array"}});
  return codec;
}

Codec<std::vector<Json>> sidesCodec(size_t most) {
  Codec<std::vector<Json>> codec = list(expressionCodec(), 1, most);
  codec.read = [readList = codec.read](const Node& node, std::vector<Json>& values) {
    if (node.value().is_array()) return readList(node, values);
    values.assign(1, expressionCodec().decode(node));
  };
  codec.schema = eitherSchema(codec.schema, expressionCodec().schema);
  return codec;
}

std::vector<Key<CompileEntry>> compileKeys() {
  return {
      key("include", &CompileEntry::include, optional(list(pathCodec(), 0, maxValues)),
          "Folders to search."),
      key("defines", &CompileEntry::defines, optional(definesCodec()),
          "An expression in braces is evaluated, and null leaves a name undefined."),
      key("preamble", &CompileEntry::preamble, optional(pathCodec()),
          "A file that comes before the source, after its #version."),
      key("language", &CompileEntry::language, optional(oneNameOf(choiceNames<shader::Language>())),
          "By default, the file's ending tells."),
      key("compiler", &CompileEntry::compiler, optional(list(text(), 0, maxValues)),
          "Your own command, with {source}, {output}, {entry}, {defines} and {includes}."),
      key("robust", &CompileEntry::robust, optional(expressionCodec()),
          "Whether what is out of bounds reads as 0 and is not written. It does by default in "
          "HLSL."),
  };
}

}  // namespace pyro::custom

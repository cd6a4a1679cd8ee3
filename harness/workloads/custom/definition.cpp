#include "custom/definition.hpp"

#include <fmt/format.h>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "custom/expression.hpp"
#include "scenario/codecs.hpp"
#include "shader/formats.hpp"
#include "shader/loading.hpp"

namespace pyro::custom {
namespace {

using namespace codec;

constexpr size_t maxParameters = 32;
constexpr size_t maxResources = 64;
constexpr size_t maxDispatches = 256;
constexpr size_t maxValues = 256;

struct ResourceEntry {
  std::optional<std::string> buffer;
  std::optional<std::string> image;
  std::vector<Json> shape;
  std::optional<std::string> from;
  std::optional<Json> fill;
  std::optional<Json> random;
  std::optional<std::vector<Json>> range;
  std::optional<bool> scratch;
};

struct DispatchEntry {
  std::optional<std::string> name;
  std::string source;
  std::optional<std::string> entry;
  std::vector<Json> threads;
  Named<Json> bind;
  Named<Json> values;
  std::optional<Json> repeat;
  std::optional<Json> bytes;
};

struct ExpectEntry {
  std::optional<std::string> file;
  std::optional<Json> tolerance;
  std::optional<Json> rtol;
  std::optional<Json> atol;
  std::optional<std::string> order;
};

struct Definition {
  Named<Json> parameters;
  std::vector<Json> require;
  Named<ResourceEntry> resources;
  std::vector<DispatchEntry> dispatches;
  Named<ExpectEntry> expect;
  std::string cache = "warm";
};

Codec<Json> expression() {
  Codec<Json> codec = checked(anything(), [](const Node& node, const Json& value) {
    constexpr size_t longest = 1000;
    const auto* text = value.get_ptr<const std::string*>();
    if (text ? text->size() > longest : !value.is_number() && !value.is_boolean())
      node.refuse(fmt::format("a number, or an expression of up to {} bytes in a string", longest));
  });
  codec.schema = JsonObject{{"type", JsonArray{"number", "string", "boolean"}}};
  return codec;
}

// For a vector, a matrix or an array, in lists of any depth.
void checkExpressions(const Node& node, const Json& value) {
  if (!value.is_array()) expression().decode(node);
  for (size_t i = 0; value.is_array() && i < value.size(); ++i)
    checkExpressions(node.item(i), value[i]);
}

Codec<Json> expressions() {
  Codec<Json> codec = checked(anything(), checkExpressions);
  codec.schema = eitherSchema(expression().schema, JsonObject{{"type", "array"}});
  return codec;
}

// One may stand for a list of one.
Codec<std::vector<Json>> sides(size_t most) {
  Codec<std::vector<Json>> codec = list(expression(), 1, most);
  codec.read = [readList = codec.read](const Node& node, std::vector<Json>& values) {
    if (node.value().is_array()) return readList(node, values);
    values.assign(1, expression().decode(node));
  };
  codec.schema = eitherSchema(codec.schema, expression().schema);
  return codec;
}

Codec<Json> target() {
  const auto pair = list(text(), 2, 2);
  Codec<Json> codec = checked(anything(), [=](const Node& node, const Json& value) {
    value.is_array() ? void(pair.decode(node)) : void(text().decode(node));
  });
  codec.schema = eitherSchema(text().schema, pair.schema);
  return codec;
}

void checkResource(const Node& node, const ResourceEntry& resource) {
  if (resource.buffer.has_value() == resource.image.has_value())
    node.fail(R"(a resource needs one of "buffer" and "image")");
  if (resource.image && resource.shape.size() != 2 && resource.shape.size() != 3)
    node.member("shape").refuse("[y, x] or [z, y, x], without the channels");
  if (resource.from.has_value() + resource.fill.has_value() + resource.random.has_value() > 1)
    node.fail(R"(give only one of "from", "fill" and "random")");
  if (resource.range && !resource.random) node.member("range").fail(R"(it is for "random")");
}

Codec<ResourceEntry> resourceCodec() {
  std::vector<std::string> types = choiceNames<NumberType>();
  std::erase_if(types,
                [](const std::string& name) { return name.find("norm") != std::string::npos; });
  std::vector<std::string> formats;
  for (const shader::NamedFormat& format : shader::imageFormats()) formats.push_back(format.glsl);
  constexpr size_t mostAxes = 8;
  return checked(object<ResourceEntry>({
                     key("buffer", &ResourceEntry::buffer, optional(oneNameOf(types))),
                     key("image", &ResourceEntry::image, optional(oneNameOf(formats))),
                     required(key("shape", &ResourceEntry::shape, sides(mostAxes),
                                  "As in NumPy: the last axis varies fastest.")),
                     key("from", &ResourceEntry::from, optional(pathCodec()), "A .npy file."),
                     key("fill", &ResourceEntry::fill, optional(expressions()),
                         "A number, or a list that repeats. By default 0."),
                     key("random", &ResourceEntry::random, optional(expression()), "A seed."),
                     key("range", &ResourceEntry::range, optional(list(expression(), 2, 2)),
                         "Of the random numbers, without its end."),
                     key("scratch", &ResourceEntry::scratch, optional(flag()),
                         "Whether it is working memory, which is never checked."),
                 }),
                 checkResource);
}

Codec<DispatchEntry> dispatchCodec() {
  const auto source = checked(pathCodec(), [](const Node& node, const std::string& path) {
    if (!shader::isShaderSource(path))
      node.refuse("GLSL (.comp, .glsl), HLSL (.hlsl, .compute) or SPIR-V (.spv)");
  });
  return object<DispatchEntry>({
      key("name", &DispatchEntry::name, optional(nameCodec()),
          "By default that of its entry, or of its file."),
      required(key("source", &DispatchEntry::source, source)),
      key("entry", &DispatchEntry::entry, optional(nameCodec()),
          "Its function. By default main, or the first #pragma kernel."),
      required(key("threads", &DispatchEntry::threads, sides(3),
                   "Along x, y and z. They are rounded up to whole groups.")),
      key("bind", &DispatchEntry::bind, named(target(), maxValues),
          "By the shader's names: a resource, a way to sample, or a list of both."),
      key("values", &DispatchEntry::values, named(expressions(), maxValues),
          "Push constants, uniforms and specialization constants."),
      key("repeat", &DispatchEntry::repeat, optional(expression())),
      key("bytes", &DispatchEntry::bytes, optional(expression()),
          "What it must move. By default its resources, once each way."),
  });
}

Codec<ExpectEntry> expectCodec() {
  return object<ExpectEntry>({
      key("file", &ExpectEntry::file, optional(pathCodec()),
          "A .npy file. Without it, the first variant's output."),
      key("tolerance", &ExpectEntry::tolerance, optional(expression()),
          "The relative L2 error that the whole output may have."),
      key("rtol", &ExpectEntry::rtol, optional(expression()),
          "Each value may be off by atol + rtol * |expected|, as in NumPy."),
      key("atol", &ExpectEntry::atol, optional(expression()), "See rtol."),
      key("order", &ExpectEntry::order, optional(oneNameOf({"exact", "any"})),
          "Whether the items may come in any order. They may by default in an append buffer."),
  });
}

// A parameter is a key of a variant and a column, and must not be taken for another.
bool canNameAParameter(const std::string& name) {
  static const std::vector<std::string> taken = split(
      "name workload grids grid precision case scenario variant status reason speedup speedup_low "
      "speedup_high frame_ms frame_ms_low "
      "frame_ms_high wall_ms wall_ms_low wall_ms_high memory_mib output_error check check_fault "
      "rounds disturbed_rounds "
      "look look_error look_floor look_error_finest stop iterations_used",
      ' ');
  return isIdentifier(name) && std::ranges::count(taken, name) == 0;
}

void checkNames(const Node& node, const Definition& definition) {
  for (const auto& [name, value] : definition.parameters) {
    if (!canNameAParameter(name))
      node.member("parameters")
          .member(name)
          .fail(
              "a parameter needs a name as in C, of up to 64 letters, that is no key of a variant "
              "and no column");
  }
  for (const auto& [name, resource] : definition.resources) {
    if (!isIdentifier(replaceAll(name, "-", "_")))
      node.member("resources")
          .member(name)
          .fail(
              "a resource needs a name of up to 64 letters, digits, _ and -, which starts with no "
              "digit");
  }
}

}  // namespace

SectionOption definitionOption() {
  static const Codec<Definition> definition =
      checked(object<Definition>({
                  key("parameters", &Definition::parameters, named(expression(), maxParameters),
                      "Each is a #define, which variants and the matrix can set."),
                  key("require", &Definition::require, list(expression(), 0, maxValues),
                      "Combinations that fail one of these are left out."),
                  key("resources", &Definition::resources, named(resourceCodec(), maxResources)),
                  key("dispatches", &Definition::dispatches,
                      list(dispatchCodec(), 0, maxDispatches), "A frame, in order."),
                  key("expect", &Definition::expect, named(expectCodec(), maxResources),
                      "How outputs are checked. Every result of the frame is, named here or not."),
                  key("cache", &Definition::cache, oneNameOf({"warm", "cold"})),
              }),
              checkNames);
  return {optionOf(sectionName, definition), SectionOption::Override::keepsState,
          // A part of a resource would replace all of it.
          [](const Json& value, const Json& /*before*/) { return value; }};
}

std::vector<Option> parameterOptions(const Json& workload) {
  std::vector<Option> options;
  // What is wrong with them is reported when the `workload` itself is read.
  const auto* declared = memberOf(workload, "parameters").get_ptr<const JsonObject*>();
  for (size_t i = 0; declared && i < std::min(declared->size(), maxParameters); ++i) {
    const auto& [name, value] = *(declared->begin() + static_cast<std::ptrdiff_t>(i));
    options.push_back(optionOf(name, expression()));
    options.back().standard = value;
  }
  return options;
}

}  // namespace pyro::custom

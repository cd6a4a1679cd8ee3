#include "custom/definition.hpp"

#include <fmt/format.h>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "custom/codecs.hpp"
#include "custom/expression.hpp"
#include "scenario/codecs.hpp"
#include "scenario/parameters.hpp"
#include "shader/formats.hpp"

namespace pyro::custom {
namespace {

using namespace codec;

constexpr size_t maxResources = 512;

struct ResourceEntry {
  std::optional<std::string> buffer;
  std::optional<std::string> image;
  std::vector<Json> shape;
  std::optional<Json> mips;
  std::optional<Json> layers;
  std::optional<Json> from;
  std::optional<std::string> array;
  std::optional<Json> fill;
  std::optional<Json> random;
  std::optional<std::vector<Json>> range;
  std::optional<bool> scratch;
};

struct ExpectEntry {
  std::optional<std::string> file;
  std::optional<std::string> array;
  std::optional<Json> tolerance;
  std::optional<Json> rtol;
  std::optional<Json> atol;
  std::optional<std::string> order;
  std::optional<bool> mayStay;
};

struct Definition : CompileEntry {
  Named<Json> parameters;
  std::vector<Json> require;
  Named<ResourceEntry> resources;
  std::vector<Json> dispatches;
  Named<ExpectEntry> expect;
  std::string cache = "warm";
};

void checkResource(const Node& node, const ResourceEntry& resource) {
  if (resource.buffer.has_value() == resource.image.has_value())
    node.fail(R"(a resource needs one of "buffer" and "image")");
  if (resource.image && resource.shape.size() > 3)
    node.member("shape").refuse("[x], [y, x] or [z, y, x], without the channels");
  if (resource.buffer && (resource.mips || resource.layers))
    node.fail(R"(only an image has "mips" and "layers")");
  if (resource.layers && resource.shape.size() == 3)
    node.member("layers").fail("a 3D image has none");
  if (resource.array && !resource.from) node.member("array").fail(R"(it is for "from")");
  if (resource.from.has_value() + resource.fill.has_value() + resource.random.has_value() > 1)
    node.fail(R"(give only one of "from", "fill" and "random")");
  if (resource.range && !resource.random) node.member("range").fail(R"(it is for "random")");
}

Codec<Json> filesCodec() {
  const auto read = [](const Node& node, Json& value) {
    value = node.value().is_array() ? Json(list(pathCodec(), 1).decode(node))
                                    : Json(pathCodec().decode(node));
  };
  return {read, anything().write, eitherSchema(pathCodec().schema, list(pathCodec(), 1).schema)};
}

Codec<ResourceEntry> resourceCodec() {
  constexpr size_t mostAxes = 8;
  return checked(object<ResourceEntry>({
                     key("buffer", &ResourceEntry::buffer, optional(oneNameOf(bufferTypes()))),
                     key("image", &ResourceEntry::image, optional(oneNameOf(imageFormatNames()))),
                     required(key("shape", &ResourceEntry::shape, sidesCodec(mostAxes),
                                  "As in NumPy: the last axis varies fastest.")),
                     key("mips", &ResourceEntry::mips, optional(expressionCodec()),
                         "The count of its mip levels, or all."),
                     key("layers", &ResourceEntry::layers, optional(expressionCodec())),
                     key("from", &ResourceEntry::from, optional(filesCodec()),
                         "A file: .npy, .npz, .png, .exr, or raw bytes in .bin or .raw. A list has "
                         "one for each mip level."),
                     key("array", &ResourceEntry::array, optional(text()),
                         "Its name in an .npz. By default that of the resource."),
                     key("fill", &ResourceEntry::fill, optional(expressionsCodec()),
                         "A number, or a list that repeats. By default 0."),
                     key("random", &ResourceEntry::random, optional(expressionCodec()), "A seed."),
                     key("range", &ResourceEntry::range, optional(list(expressionCodec(), 2, 2)),
                         "Of the random numbers, without its end."),
                     key("scratch", &ResourceEntry::scratch, optional(flag()),
                         "Whether it is working memory, which is never checked."),
                 }),
                 checkResource);
}

Codec<ExpectEntry> expectCodec() {
  return object<ExpectEntry>({
      key("file", &ExpectEntry::file, optional(pathCodec()),
          "A file of any kind that `from` takes. Without it, the first variant's output."),
      key("array", &ExpectEntry::array, optional(text()),
          "Its name in an .npz. By default that of the resource."),
      key("tolerance", &ExpectEntry::tolerance, optional(expressionCodec()),
          "The relative L2 error that the whole output may have."),
      key("rtol", &ExpectEntry::rtol, optional(expressionCodec()),
          "Each value may be off by atol + rtol * |expected|, as in NumPy."),
      key("atol", &ExpectEntry::atol, optional(expressionCodec()), "See rtol."),
      key("order", &ExpectEntry::order, optional(oneNameOf({"exact", "any"})),
          "Whether the items may come in any order. They may by default in an append buffer."),
      key("may_stay", &ExpectEntry::mayStay, optional(flag()),
          "Whether it is enough that another output shows the frame to work."),
  });
}

void checkNames(const Node& node, const Definition& definition) {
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
      checked(object(withCompileKeys<Definition>({
                  key("parameters", &Definition::parameters, parametersCodec(expressionCodec()),
                      "Each is a #define, which variants and the matrix can set."),
                  key("require", &Definition::require, list(expressionCodec(), 0, maxValues),
                      "Combinations that fail one of these are left out."),
                  key("resources", &Definition::resources, named(resourceCodec(), maxResources)),
                  key("dispatches", &Definition::dispatches, stepsCodec(), "A frame, in order."),
                  key("expect", &Definition::expect, named(expectCodec(), maxResources),
                      "How outputs are checked. Every result of the frame is, named here or not."),
                  key("cache", &Definition::cache, oneNameOf({"warm", "cold"})),
              })),
              checkNames);
  return {optionOf(sectionName, definition), SectionOption::Override::keepsState,
          // A part of a resource would replace all of it.
          [](const Json& value, const Json& /*before*/) { return value; }};
}

}  // namespace pyro::custom

#include "custom/plan.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "custom/codecs.hpp"
#include "custom/definition.hpp"
#include "custom/expression.hpp"
#include "custom/steps.hpp"
#include "shader/formats.hpp"

namespace pyro::custom {
namespace {

// Reads the standard form of the definition, which has passed its codec.
class Planner {
 public:
  Planner(const Variant& variant, const Scenario& scenario, const std::string& source)
      : source_(variant.name.empty() || variant.name == "default"
                    ? source
                    : fmt::format("{}, in the variant {}", source, variant.name)),
        document_(JsonObject{{sectionName, sectionOf(variant, scenario, sectionName)}}),
        parameters_(workload_.member("parameters").standIn(variant.settings)) {}

  bool meetsRequirements() const {
    const Node require = workload_.member("require");
    for (size_t i = 0; i < require.array().size(); ++i) {
      if (parameters_.valueOf(require.item(i)) == 0) return false;
    }
    return true;
  }

  Plan plan(const Path& folder) {
    Plan plan{.folder = folder,
              .defines = parameters_.defines(),
              .coldCache = workload_.member("cache").value() == "cold"};
    const Node resources = workload_.member("resources");
    for (const auto& entry : resources.object())
      plan.resources.push_back(resourceAt(resources.member(entry.first), entry.first));
    planSteps(workload_, parameters_, plan);
    for (const Resource& each : std::exchange(plan.resources, {})) addLevels(each, plan.resources);
    const Node expect = workload_.member("expect");
    for (const auto& entry : expect.object()) {
      const Node node = expect.member(entry.first);
      plan.expected.push_back(expectationAt(node, plan.resource(entry.first, node.place())));
    }
    return plan;
  }

 private:
  static void addLevels(Resource level, std::vector<Resource>& resources) {
    for (const std::string name = level.name; level.mip < level.mips;) {
      resources.push_back(level);
      level.name = fmt::format("{}.mip{}", name, ++level.mip);
      for (size_t& side : level.shape) side = std::max<size_t>(side / 2, 1);
      Contents& contents = level.contents;
      if (contents.seed) *contents.seed += uint64_t{1} << 52U;
      contents.isShrunk = contents.furtherFiles.size() < level.mip;
      if (!contents.isShrunk) contents.file = contents.furtherFiles[level.mip - 1];
    }
  }

  static DataFile fileAt(const Node& path, const Node& owner, const Resource& resource) {
    return {path.value().get<std::string>(), textAt(owner, "array").value_or(resource.name),
            path.place()};
  }

  static Contents filesAt(const Node& node, const Resource& resource) {
    const Node from = node.member("from");
    if (!from.value().is_array()) return {fileAt(from, node, resource)};
    if (from.array().size() != resource.mips)
      from.refuse(
          fmt::format("a file, or one for each of its {}", counted(resource.mips, "mip level")));
    Contents contents{fileAt(from.item(0), node, resource)};
    for (size_t level = 1; level < resource.mips; ++level)
      contents.furtherFiles.push_back(fileAt(from.item(level), node, resource));
    return contents;
  }

  std::vector<double> flattened(const Node& node) const {
    if (!node.value().is_array()) return {parameters_.valueOf(node)};
    std::vector<double> values;
    for (size_t i = 0; i < node.array().size(); ++i)
      std::ranges::copy(flattened(node.item(i)), std::back_inserter(values));
    return values;
  }

  Contents contentsAt(const Node& node, const Resource& resource) const {
    const auto require = [&](const Node& where, double value) {
      if (!holds(resource.type(), value))
        where.fail(fmt::format("{} cannot hold {}", resource.kind(), oneLine(value)));
    };
    Contents contents = node.has("from") ? filesAt(node, resource) : Contents();
    if (node.has("fill")) contents.fill = flattened(node.member("fill"));
    for (const double value : contents.fill) require(node.member("fill"), value);
    if (node.has("random")) contents.seed = parameters_.whole(node.member("random"), 0, 1e15);
    const bool isInteger = traitsOf(resource.type()).isInteger();
    // So that every integer type can hold them, and sums of many do not overflow.
    if (isInteger) contents.range.y = 100;
    if (!node.has("range")) return contents;
    const Node range = node.member("range");
    contents.range = {parameters_.valueOf(range.item(0)), parameters_.valueOf(range.item(1))};
    if (contents.range.x >= contents.range.y) range.refuse("its start, and then a greater end");
    require(range, contents.range.x);
    require(range, contents.range.y - (isInteger ? 1 : 0));
    return contents;
  }

  Resource resourceAt(const Node& node, const std::string& name) const {
    Resource resource{.name = name, .isImage = node.has("image")};
    resource.format = formatNamed(textAt(node, resource.isImage ? "image" : "buffer").value_or(""));
    if (resource.type() == NumberType::int64 || resource.type() == NumberType::uint64)
      resource.wideType = std::exchange(resource.format, {2, NumberType::uint32}).type;
    if (node.has("layers"))
      resource.layers = static_cast<uint32_t>(parameters_.whole(node.member("layers"), 1, 65536));
    const Node shape = node.member("shape");
    auto bytes = static_cast<double>(resource.format.texelBytes() * resource.layers.value_or(1));
    for (size_t i = 0; i < shape.array().size(); ++i) {
      resource.shape.push_back(
          parameters_.whole(shape.item(i), 1, resource.isImage ? 65536 : maxResourceBytes));
      bytes *= static_cast<double>(resource.shape.back());
    }
    if (bytes > maxResourceBytes)
      shape.fail(fmt::format("it comes to {:.0f} bytes; the limit is {} GiB", bytes,
                             maxResourceBytes >> 30U));
    if (const Node mips = node.member("mips"); node.has("mips")) {
      const auto all = static_cast<uint32_t>(std::bit_width(std::ranges::max(resource.shape)));
      resource.mips =
          mips.value() == "all" ? all : static_cast<uint32_t>(parameters_.whole(mips, 1, all));
    }
    resource.contents = contentsAt(node, resource);
    resource.isScratch = node.member("scratch").value() == true;
    return resource;
  }

  Expectation expectationAt(const Node& node, const Resource& resource) const {
    if (resource.isScratch)
      node.fail(fmt::format("{} is scratch, and so is never checked", resource.name));
    const auto boundAt = [&](std::string_view key, double highest) {
      return node.has(key) ? std::optional(parameters_.within(node.member(key), 0, highest))
                           : std::nullopt;
    };
    return {resource.name,
            node.place(),
            node.has("file") ? std::optional(fileAt(node.member("file"), node, resource))
                             : std::nullopt,
            boundAt("tolerance", 1e9),
            boundAt("rtol", 1e30),
            boundAt("atol", 1e30),
            node.has("order") ? std::optional(textAt(node, "order") == "any") : std::nullopt,
            node.member("may_stay").value() == true};
  }

  std::string source_;
  Json document_;
  Node root_{document_, source_};
  Node workload_ = root_.member(sectionName);
  Parameters parameters_;
};

}  // namespace

std::vector<size_t> Resource::fileShape() const {
  return wideType ? shape : arrayShape();
}

std::vector<size_t> Resource::arrayShape() const {
  std::vector<size_t> axes = shape;
  if (layers) axes.insert(axes.begin(), *layers);
  if (format.channels > 1) axes.push_back(static_cast<size_t>(format.channels));
  return axes;
}

size_t Resource::count() const {
  return std::accumulate(shape.begin(), shape.end(),
                         static_cast<size_t>(format.channels) * layers.value_or(1),
                         std::multiplies());
}

frame::View Resource::view() const {
  // As a texel buffer, it has its channels on its last axis.
  const int channels = shape.size() > 1 && shape.back() <= 4 ? static_cast<int>(shape.back()) : 1;
  if (!isImage) return frame::Buffer{.bytes = bytes(), .format = {channels, type()}};
  Grid size(1);
  std::transform(shape.rbegin(), shape.rend(), &size.x,
                 [](size_t side) { return static_cast<int>(side); });
  return frame::Image{.size = size,
                      .format = format,
                      .dimensions = static_cast<int>(shape.size()),
                      .firstMip = mip,
                      .layers = layers.value_or(1)};
}

frame::View Resource::viewOfAllMips() const {
  frame::View all = view();
  if (isImage) std::get<frame::Image>(all).mips = mips;
  return all;
}

std::string Resource::kind() const {
  if (!isImage) return "a buffer of " + nameOf(type());
  return fmt::format("a {}D image of {}{}", shape.size(), shader::namesOf(format).glsl,
                     layers ? " with " + counted(*layers, "layer") : "");
}

const Resource& Plan::resource(const std::string& name, const std::string& place) const {
  if (const Resource* found = findNamed(resources, name)) return *found;
  std::vector<std::string> names(resources.size());
  std::ranges::transform(resources, names.begin(), &Resource::name);
  throw InputError("{}: \"{}\" is no resource{}; those are: {}", place, name,
                   suggestion(name, names), join(names));
}

Plan planOf(const Variant& variant, const Scenario& scenario, const std::string& source) {
  return Planner(variant, scenario, source).plan(scenario.folder);
}

Plan planOf(const Case& subject, const Scenario& scenario) {
  return planOf({subject.variant, subject.settings, std::nullopt, subject.sections}, scenario,
                scenario.source.empty() ? scenario.name : scenario.source);
}

bool meetsRequirements(const Variant& variant, const Scenario& scenario,
                       const std::string& source) {
  return Planner(variant, scenario, source).meetsRequirements();
}

}  // namespace pyro::custom

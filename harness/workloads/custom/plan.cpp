#include "custom/plan.hpp"

#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "custom/definition.hpp"
#include "custom/expression.hpp"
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

  Plan plan(const Path& folder) const {
    Plan plan{.folder = folder,
              .defines = parameters_.defines(),
              .coldCache = workload_.member("cache").value() == "cold"};
    const Node resources = workload_.member("resources");
    for (const auto& entry : resources.object())
      plan.resources.push_back(resourceAt(resources.member(entry.first), entry.first));
    const Node dispatches = workload_.member("dispatches");
    if (dispatches.array().empty()) dispatches.fail("a workload needs at least one dispatch");
    for (size_t i = 0; i < dispatches.array().size(); ++i)
      plan.steps.push_back(stepAt(dispatches.item(i)));
    const Node expect = workload_.member("expect");
    for (const auto& entry : expect.object()) {
      const Node node = expect.member(entry.first);
      plan.expected.push_back(expectationAt(node, plan.resource(entry.first, node.place())));
    }
    return plan;
  }

 private:
  static std::optional<std::string> textAt(const Node& node, std::string_view key) {
    return node.has(key) ? std::optional(node.member(key).value().get<std::string>())
                         : std::nullopt;
  }

  double within(const Node& node, double lowest, double highest) const {
    const double value = parameters_.valueOf(node);
    if (value < lowest || value > highest)
      node.fail(fmt::format("it comes to {}; expected {} to {}", oneLine(value), oneLine(lowest),
                            oneLine(highest)));
    return value;
  }

  uint64_t whole(const Node& node, double lowest, double highest) const {
    const double value = within(node, lowest, highest);
    if (value != std::floor(value))
      node.fail(fmt::format(
          "it comes to {}; expected a whole number, which ceil() or floor() gives", value));
    return static_cast<uint64_t>(value);
  }

  std::vector<double> flattened(const Node& node) const {
    if (!node.value().is_array()) return {parameters_.valueOf(node)};
    std::vector<double> values;
    for (size_t i = 0; i < node.array().size(); ++i)
      std::ranges::copy(flattened(node.item(i)), std::back_inserter(values));
    return values;
  }

  void readContents(const Node& node, Resource& resource) const {
    const NumberType type = resource.format.type;
    const auto require = [&](const Node& where, double value) {
      if (!holds(type, value))
        where.fail(fmt::format("{} cannot hold {}", resource.kind(), oneLine(value)));
    };
    resource.file = textAt(node, "from");
    if (node.has("fill")) resource.fill = flattened(node.member("fill"));
    for (const double value : resource.fill) require(node.member("fill"), value);
    if (node.has("random")) resource.seed = whole(node.member("random"), 0, 1e15);
    const bool isInteger = traitsOf(type).isInteger();
    // So that every integer type can hold them, and sums of many do not overflow.
    if (isInteger) resource.range.y = 100;
    if (!node.has("range")) return;
    const Node range = node.member("range");
    resource.range = {parameters_.valueOf(range.item(0)), parameters_.valueOf(range.item(1))};
    if (resource.range.x >= resource.range.y) range.refuse("its start, and then a greater end");
    require(range, resource.range.x);
    require(range, resource.range.y - (isInteger ? 1 : 0));
  }

  Resource resourceAt(const Node& node, const std::string& name) const {
    Resource resource{.name = name, .place = node.place(), .isImage = node.has("image")};
    if (resource.isImage) {
      resource.format = std::ranges::find(shader::imageFormats(), textAt(node, "image"),
                                          &shader::NamedFormat::glsl)
                            ->format;
    } else {
      resource.format.type = codec::choice<NumberType>().decode(node.member("buffer"));
    }
    const Node shape = node.member("shape");
    auto bytes = static_cast<double>(resource.format.texelBytes());
    for (size_t i = 0; i < shape.array().size(); ++i) {
      resource.shape.push_back(
          whole(shape.item(i), 1, resource.isImage ? 65536 : maxResourceBytes));
      bytes *= static_cast<double>(resource.shape.back());
    }
    if (bytes > maxResourceBytes)
      shape.fail(fmt::format("it comes to {:.0f} bytes; the limit is {} GiB", bytes,
                             maxResourceBytes >> 30U));
    readContents(node, resource);
    resource.isScratch = node.member("scratch").value() == true;
    return resource;
  }

  Expectation expectationAt(const Node& node, const Resource& resource) const {
    if (resource.isScratch)
      node.fail(fmt::format("{} is scratch, and so is never checked", resource.name));
    const auto boundAt = [&](std::string_view key, double highest) {
      return node.has(key) ? std::optional(within(node.member(key), 0, highest)) : std::nullopt;
    };
    return {resource.name,
            node.place(),
            textAt(node, "file"),
            boundAt("tolerance", 1e9),
            boundAt("rtol", 1e30),
            boundAt("atol", 1e30),
            node.has("order") ? std::optional(textAt(node, "order") == "any") : std::nullopt};
  }

  Step stepAt(const Node& node) const {
    constexpr double mostThreads = 2e9;
    constexpr double mostRepeats = 10'000;
    Step step{.place = node.place(),
              .source = textAt(node, "source").value_or(""),
              .entry = textAt(node, "entry").value_or("")};
    step.name =
        textAt(node, "name")
            .value_or(step.entry.empty() || step.entry == "main" ? Path(step.source).stem().string()
                                                                 : step.entry);
    const Node threads = node.member("threads");
    for (size_t i = 0; i < threads.array().size(); ++i)
      step.threads[static_cast<int>(i)] =
          static_cast<int>(std::ceil(within(threads.item(i), 1e-9, mostThreads)));
    for (const auto& [name, target] : node.member("bind").object())
      step.bind.emplace_back(name, target.is_array() ? target.get<std::vector<std::string>>()
                                                     : std::vector{target.get<std::string>()});
    const Node values = node.member("values");
    for (const auto& entry : values.object())
      step.values.emplace_back(entry.first, flattened(values.member(entry.first)));
    if (node.has("repeat"))
      step.repeat = static_cast<int>(whole(node.member("repeat"), 1, mostRepeats));
    if (node.has("bytes"))
      step.bytes = static_cast<uint64_t>(within(node.member("bytes"), 0, 1e15));
    step.kernel = replaceAll(step.name, ".", "_");
    step.tag = hashText(oneLine(parameters_.defines()) + oneLine(node.value()));
    return step;
  }

  std::string source_;
  Json document_;
  Node root_{document_, source_};
  Node workload_ = root_.member(sectionName);
  Parameters parameters_;
};

}  // namespace

std::vector<size_t> Resource::arrayShape() const {
  std::vector<size_t> axes = shape;
  if (format.channels > 1) axes.push_back(static_cast<size_t>(format.channels));
  return axes;
}

size_t Resource::count() const {
  return std::accumulate(shape.begin(), shape.end(), static_cast<size_t>(format.channels),
                         std::multiplies());
}

frame::View Resource::view() const {
  // As a texel buffer, it has its channels on its last axis.
  const int channels = shape.size() > 1 && shape.back() <= 4 ? static_cast<int>(shape.back()) : 1;
  if (!isImage) return frame::Buffer{.bytes = bytes(), .format = {channels, format.type}};
  const Grid size(shape.back(), shape[shape.size() - 2], shape.size() == 3 ? shape[0] : 1);
  return frame::Image{.size = size, .format = format, .dimensions = static_cast<int>(shape.size())};
}

std::string Resource::kind() const {
  return isImage ? fmt::format("a {}D image of {}", shape.size(), shader::namesOf(format).glsl)
                 : "a buffer of " + nameOf(format.type);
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

#include "custom/steps.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "custom/codecs.hpp"
#include "custom/compile_options.hpp"

namespace pyro::custom {
namespace {

// From a name in the scenario to the resource that it stands for at some point of the frame.
using Aliases = std::map<std::string, std::string>;

class Unroller {
 public:
  Unroller(const Node& workload, Parameters& parameters, const Plan& plan, Aliases start)
      : aliases(std::move(start)), workload_(workload), parameters_(parameters), plan_(plan) {
    addAll(workload.member("dispatches"));
  }

  std::vector<Step> steps;
  Aliases aliases;

 private:
  static constexpr double mostRepeats = 10'000;

  void addAll(const Node& list) {
    for (size_t i = 0; i < list.array().size(); ++i) {
      const Node node = list.item(i);
      count(node);
      if (node.has("dispatches")) {
        addLoop(node);
      } else {
        steps.push_back(node.has("source") ? dispatchAt(node) : transferAt(node));
      }
    }
  }

  void count(const Node& node) {
    constexpr size_t most = 10'000;
    if (steps.size() >= most || ++visits_ > 10 * most)
      node.fail(fmt::format(
          "with its loops unrolled, the frame has over {} steps, which is the limit", most));
  }

  void addLoop(const Node& loop) {
    const std::optional<std::string> index = textAt(loop, "index");
    if (index && (!isIdentifier(*index) || parameters_.has(*index)))
      loop.member("index").refuse("a name as in C, which no parameter and no outer loop has");
    const std::vector<std::pair<std::string, std::string>> pairs = pairsOf(loop);
    const uint64_t turns = parameters_.whole(loop.member("repeat"), 0, mostRepeats);
    for (uint64_t turn = 0; turn < turns; ++turn) {
      count(loop);
      if (index) parameters_.setIndex(*index, static_cast<double>(turn));
      addAll(loop.member("dispatches"));
      for (const auto& [first, second] : pairs) std::swap(aliases.at(first), aliases.at(second));
    }
    if (index) parameters_.dropIndex(*index);
  }

  std::vector<std::pair<std::string, std::string>> pairsOf(const Node& loop) const {
    std::vector<std::pair<std::string, std::string>> pairs;
    const Node swap = loop.member("swap");
    for (size_t i = 0; i < swap.value().size(); ++i) {
      const Node pair = swap.item(i);
      const Resource& first = plan_.resource(pair.value()[0].get<std::string>(), pair.place());
      const Resource& second = plan_.resource(pair.value()[1].get<std::string>(), pair.place());
      if (&first == &second || first.kind() != second.kind() || first.shape != second.shape ||
          first.mips != second.mips)
        pair.refuse("two resources of one kind and shape");
      pairs.emplace_back(first.name, second.name);
    }
    return pairs;
  }

  Target targetAt(const Node& node) const {
    Target target;
    if (node.value().is_array()) {
      for (size_t i = 0; i < node.array().size(); ++i)
        target.items.push_back(targetAt(node.item(i)));
      return target;
    }
    target.name =
        (node.value().is_string() ? node.value() : node.value()["resource"]).get<std::string>();
    if (aliases.contains(target.name)) target.name = aliases.at(target.name);
    if (node.has("offset"))
      target.offset = parameters_.whole(node.member("offset"), 0, maxResourceBytes);
    if (node.has("size")) target.size = parameters_.whole(node.member("size"), 1, maxResourceBytes);
    if (node.has("mip"))
      target.mip = static_cast<uint32_t>(parameters_.whole(node.member("mip"), 0, 16));
    if (node.has("layer"))
      target.layer = static_cast<uint32_t>(parameters_.whole(node.member("layer"), 0, 65535));
    if (const auto type = textAt(node, "as")) target.as = formatNamed(*type);
    return target;
  }

  void addNumbers(const Node& node, std::vector<Value>& values) const {
    const Json& value = node.value();
    if (value.is_array()) {
      for (size_t i = 0; i < value.size(); ++i) addNumbers(node.item(i), values);
    } else if (value.is_object()) {
      values.push_back({.address = targetAt(node.member("address"))});
    } else if (value == "inf" || value == "-inf" || value == "nan") {
      values.push_back({std::stod(value.get<std::string>())});
    } else {
      values.push_back({parameters_.valueOf(node)});
      if (value.is_number_integer() && std::abs(values.back().number) >= 0x1p53)
        values.back().wideInteger = value.get<uint64_t>();
    }
  }

  void addValues(const Node& members, const std::string& prefix, Step& step) const {
    for (const auto& [name, value] : members.object()) {
      if (value.is_object() && !(value.contains("address") && value.size() == 1)) {
        addValues(members.member(name), prefix + name + ".", step);
      } else {
        addNumbers(members.member(name),
                   step.values.emplace_back(prefix + name, std::vector<Value>()).second);
      }
    }
  }

  Step transferAt(const Node& node) const {
    const bool isCopy = node.has("copy");
    Step step{.kind = isCopy ? Step::Kind::copy : Step::Kind::fill,
              .name = textAt(node, "name").value_or(isCopy ? "copy" : "fill"),
              .place = node.place()};
    step.to = targetAt(node.member(isCopy ? "to" : "fill"));
    if (isCopy) {
      step.from = targetAt(node.member("copy"));
    } else {
      step.value = parameters_.valueOf(node.member("value"));
    }
    return step;
  }

  void readSize(const Node& node, Step& step) const {
    constexpr double most = 2e9;
    const bool hasThreads = node.has("threads");
    const Node sides = node.member(hasThreads ? "threads" : "groups");
    if (sides.value().is_object()) {
      step.groupCounts = targetAt(sides);
      return;
    }
    glm::ivec3& size = (hasThreads ? step.threads : step.groups).emplace(1);
    for (size_t i = 0; i < sides.array().size(); ++i) {
      size[static_cast<int>(i)] =
          hasThreads ? static_cast<int>(std::ceil(parameters_.within(sides.item(i), 1e-9, most)))
                     : static_cast<int>(parameters_.whole(sides.item(i), 0, most));
    }
  }

  Step dispatchAt(const Node& node) const {
    Step step{.name = textAt(node, "name").value_or(""),
              .place = node.place(),
              .kernel = kernelOf(node, workload_, parameters_)};
    readSize(node, step);
    const Node bind = node.member("bind");
    for (const auto& entry : bind.object())
      step.bind.emplace_back(entry.first, targetAt(bind.member(entry.first)));
    addValues(node.member("values"), "", step);
    if (node.has("repeat"))
      step.repeat = static_cast<int>(parameters_.whole(node.member("repeat"), 1, mostRepeats));
    if (node.has("bytes"))
      step.bytes = static_cast<uint64_t>(parameters_.within(node.member("bytes"), 0, 1e15));
    if (const Node size = node.member("subgroup_size"); node.has("subgroup_size")) {
      step.subgroupSize = static_cast<uint32_t>(parameters_.whole(size, 1, 128));
      if (!std::has_single_bit(step.subgroupSize)) size.refuse("a power of two");
    }
    step.overlapsNext = node.has("barrier") && parameters_.valueOf(node.member("barrier")) == 0;
    if (node.has("allow"))
      step.allowedFaults =
          codec::list(codec::choice<shader::FaultKind>()).decode(node.member("allow"));
    return step;
  }

  const Node& workload_;
  Parameters& parameters_;
  const Plan& plan_;
  size_t visits_ = 0;
};

// A dispatch without a name takes that of its entry or its file. Where two files would share one,
// it takes more of its path.
void nameDispatches(std::vector<Step>& steps) {
  const auto nameOf = [](const shader::UserKernel& kernel, size_t detail) {
    std::string file = detail < 2 ? Path(kernel.source).stem().string() : kernel.source;
    if (kernel.entry.empty() || kernel.entry == "main") return file;
    return detail == 0 ? kernel.entry : file + "." + kernel.entry;
  };
  for (size_t detail = 0; detail < 3; ++detail) {
    std::map<std::string, std::set<std::string>> sources;
    for (const Step& step : steps) {
      if (step.name.empty()) sources[nameOf(step.kernel, detail)].insert(step.kernel.source);
    }
    for (Step& step : steps) {
      if (step.name.empty() && (detail == 2 || sources[nameOf(step.kernel, detail)].size() == 1))
        step.name = nameOf(step.kernel, detail);
    }
  }
  for (Step& step : steps) step.kernel.name = replaceAll(step.name, ".", "_");
}

}  // namespace

void planSteps(const Node& workload, Parameters& parameters, Plan& plan) {
  Aliases unswapped;
  for (const Resource& each : plan.resources) unswapped[each.name] = each.name;
  Unroller unrolled(workload, parameters, plan, unswapped);
  plan.steps = std::move(unrolled.steps);
  if (unrolled.aliases != unswapped) {
    const Plan stated{.resources = plan.resources};
    Aliases start;
    for (Resource& each : plan.resources) {
      const std::string& first = unrolled.aliases.at(each.name);
      start[first] = each.name;
      each.contents = stated.resource(first).contents;
    }
    plan.steps = Unroller(workload, parameters, plan, start).steps;
  }
  if (std::ranges::count(plan.steps, Step::Kind::dispatch, &Step::kind) == 0)
    workload.member("dispatches").fail("a workload needs at least one dispatch");
  // The next frame must not overlap this one.
  plan.steps.back().overlapsNext = false;
  nameDispatches(plan.steps);
}

std::optional<std::string> textAt(const Node& node, std::string_view key) {
  return node.has(key) ? std::optional(node.member(key).value().get<std::string>()) : std::nullopt;
}

}  // namespace pyro::custom

#include "custom/wiring.hpp"

#include <bit>
#include <glm/vector_relational.hpp>

#include "base/error.hpp"
#include "custom/connections.hpp"

namespace pyro::custom {
namespace {

// `use` has all but the resource and its bytes.
void addUses(const Part& part, Use use, WiredStep& wired) {
  for (const Resource& level : part.levels()) {
    const auto* image = std::get_if<frame::Image>(&part.view);
    const uint64_t layerBytes = level.bytes() / level.layers.value_or(1);
    use.resource = &level;
    use.offset = image ? image->firstLayer * layerBytes : std::get<frame::Buffer>(part.view).offset;
    use.bytes = image ? image->layers * layerBytes : frame::bytesOf(part.view);
    wired.uses.push_back(use);
  }
}

// The word of 32 bits that fills a part with the value.
uint32_t wordToFill(const Part& part, const Step& step) {
  const Resource& resource = *part.resource;
  const NumberTraits& traits = traitsOf(resource.type());
  if (!holds(resource.type(), step.value))
    throw InputError("{}.value: {} cannot hold {}", step.place, resource.kind(),
                     oneLine(step.value));
  if (resource.isImage)
    return traits.isInteger() ? static_cast<uint32_t>(static_cast<int64_t>(step.value))
                              : std::bit_cast<uint32_t>(static_cast<float>(step.value));
  const auto& range = std::get<frame::Buffer>(part.view);
  const uint64_t end = range.offset + range.bytes;
  if (range.offset % 4 != 0 || (end % 4 != 0 && end != resource.bytes()))
    throw InputError(
        "{}.fill: Vulkan fills whole words, so the offset and the size must be multiples of 4",
        step.place);
  Numbers eight(resource.type(), 8 / traits.bytes);
  eight.write(0, std::vector(eight.size(), step.value));
  std::array<uint32_t, 2> words{};
  std::ranges::copy(eight.bytes(), reinterpret_cast<std::byte*>(words.data()));
  if (words[0] != words[1])
    throw InputError(
        "{}.value: Vulkan repeats a word of 32 bits, which cannot make this {}; copy from a buffer "
        "that has it",
        step.place, nameOf(resource.type()));
  return words[0];
}

void requireCopyable(const WiredStep& wired) {
  const Resource& from = *wired.from.resource;
  const Resource& to = *wired.to.resource;
  const std::string& place = wired.step->place;
  if (from.isImage != to.isImage ||
      (from.isImage && (from.format != to.format || from.shape != to.shape)))
    throw InputError(
        "{}: a copy needs two buffers, or two images of one format and shape; {} is {}, and {} is "
        "{}",
        place, from.name, from.kind(), to.name, to.kind());
  const Use& source = wired.uses.front();
  const Use& target = wired.uses.back();
  if (source.bytes != target.bytes)
    throw InputError("{}: it copies {} bytes to {}; a view can make them equal", place,
                     source.bytes, target.bytes);
  if (&from == &to && std::max(source.offset, target.offset) <
                          std::min(source.offset, target.offset) + source.bytes)
    throw InputError("{}: its source and its target overlap", place);
}

WiredStep wireTransfer(const Step& step, const Plan& plan) {
  WiredStep wired{&step};
  if (step.kind == Step::Kind::fill) {
    wired.to = partOf(step.to, plan, step.place + ".fill", Levels::all);
    wired.word = wordToFill(wired.to, step);
  } else {
    wired.from = partOf(step.from, plan, step.place + ".copy");
    wired.to = partOf(step.to, plan, step.place + ".to");
    addUses(wired.from, {.reads = true}, wired);
  }
  addUses(wired.to, {.writes = true}, wired);
  if (step.kind == Step::Kind::copy) requireCopyable(wired);
  return wired;
}

void addUsesOfDispatch(WiredStep& wired) {
  const auto addAddresses = [&](const Block& block) {
    for (const auto& [offset, part] : block.addresses)
      addUses(part, {.reads = true, .writes = true, .isVague = true}, wired);
  };
  addAddresses(wired.pushed);
  for (const Connection& each : wired.connections) {
    const shader::Declaration& declared = each.declared;
    addAddresses(each.uniforms);
    if (each.part.resource)
      addUses(each.part,
              {.reads = declared.reads,
               .writes = declared.writes,
               .declared = &declared,
               .isVague = declared.count > 1},
              wired);
  }
  if (wired.groupCounts.resource) addUses(wired.groupCounts, {.reads = true}, wired);
}

// The turns of a loop share their modules and their interfaces.
class DispatchWirer {
 public:
  DispatchWirer(const Plan& plan, const shader::Library& shaders)
      : plan_(plan), shaders_(shaders) {}

  WiredStep wire(const Step& step) {
    const shader::Module*& module = modules_[step.kernel.name + step.kernel.tag];
    if (!module) module = &shaders_.find(step.kernel.name, {step.kernel.tag});
    WiredStep wired{
        .step = &step, .module = module, .constants = constantsOf(module->interface, step)};
    auto& interface = interfaces_[{module, wired.constants.all()}];
    if (!interface)
      interface = std::make_shared<const shader::Interface>(
          wired.constants.all().empty() ? module->interface : shader::reflect(*module, wired.constants));
    wired.interface = interface;
    if (glm::any(glm::lessThan(interface->group, glm::ivec3(1))))
      throw InputError("{}.values: the group of {} comes to {}; each side must be 1 or more",
                       step.place, step.kernel.source, gridName(interface->group));
    connect(wired, plan_);
    if (step.groupCounts) wired.groupCounts = countsOf(*step.groupCounts, step.place + ".groups");
    addUsesOfDispatch(wired);
    return wired;
  }

 private:
  Part countsOf(Target target, const std::string& place) const {
    target.size = 3 * sizeof(uint32_t);
    const Part counts = rangeOf(target, plan_, place);
    const NumberTraits& traits = traitsOf(std::get<frame::Buffer>(counts.view).format.type);
    if (target.offset.value_or(0) % 4 != 0 || !traits.isInteger() || traits.bytes != 4)
      throw InputError("{}: the counts are three of uint32, at an offset that is a multiple of 4",
                       place);
    return counts;
  }

  const Plan& plan_;
  const shader::Library& shaders_;
  std::map<std::string, const shader::Module*> modules_;
  std::map<std::pair<const shader::Module*, std::vector<shader::Constant>>,
           std::shared_ptr<const shader::Interface>>
      interfaces_;
};

}  // namespace

uint64_t WiredStep::bytes() const {
  std::set<std::tuple<const Resource*, uint64_t, uint64_t, bool>> moved;
  for (const Use& each : uses) {
    if (each.reads) moved.emplace(each.resource, each.offset, each.bytes, false);
    // Nothing says which way the bytes of a vague use go, so they count once.
    if (each.writes) moved.emplace(each.resource, each.offset, each.bytes, !each.isVague);
  }
  uint64_t sum = 0;
  for (const auto& each : moved) sum += std::get<2>(each);
  return step->bytes.value_or(sum);
}

Wiring::Wiring(Plan plan, const shader::Library& shaders) : plan_(std::move(plan)) {
  DispatchWirer dispatches(plan_, shaders);
  for (const Step& step : plan_.steps) {
    steps_.push_back(step.kind == Step::Kind::dispatch ? dispatches.wire(step)
                                                       : wireTransfer(step, plan_));
    for (const Use& use : steps_.back().uses) {
      if (use.reads) read_.insert(use.resource);
      if (use.writes) written_.insert(use.resource);
    }
  }
  // A level that the frame makes must not start with the right answer.
  for (Resource& each : plan_.resources) {
    if (each.contents.isShrunk && writes(each)) each.contents.file.reset();
  }
}

}  // namespace pyro::custom

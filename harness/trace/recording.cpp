#include "trace/recording.hpp"

#include <bit>

namespace pyro::trace {
namespace {

namespace log = shader::log;

constexpr uint32_t wordsOfAnEvent = sizeof(log::Event) / 4;

uint32_t nextIndexIn(const shader::Words& words) {
  return static_cast<uint32_t>(words.size());
}

void addSizes(const Subject& subject, shader::Words& words) {
  const shader::Instrumented& shader = subject.shader;
  words.resize(log::flags + log::flagWords + 2 * shader.sizesAt.size());
  for (const auto& [variable, at] : shader.sizesAt) {
    const std::vector<frame::View> views = subject.viewsOf(variable);
    const bool isArray = std::ranges::any_of(
        shader.module.interface.declarations, [&, id = variable](const auto& each) {
          return each.isArray && std::ranges::count(each.variables, id) > 0;
        });
    const uint32_t list = nextIndexIn(words);
    for (const frame::View& view : views)
      words.push_back(static_cast<uint32_t>(frame::bytesOf(view)));
    words[at] = isArray ? list : words.back();
    words[at + 1] = static_cast<uint32_t>(views.size());
  }
}

// A shader that writes out of bounds may have damaged its log, so nothing in it is trusted.
ThreadTrace traceIn(std::span<const log::Event> kept, const Sample& sample, size_t sites) {
  const uint32_t count = kept.front().site;
  kept = kept.subspan(1);
  ThreadTrace trace{{kept.begin(), kept.begin() + std::min(count, sample.head)}, std::nullopt};
  const uint32_t later = count - std::min(count, sample.head);
  if (later > sample.ring) trace.gap = trace.events.size();
  for (uint32_t i = later - std::min(later, sample.ring); i < later; ++i)
    trace.events.push_back(kept[sample.head + i % sample.ring]);
  if (std::ranges::any_of(trace.events,
                          [&](const log::Event& each) { return siteOf(each) >= sites; }))
    return {{}, 0};
  return trace;
}

}  // namespace

std::vector<frame::View> Subject::viewsOf(uint32_t variable) const {
  std::vector<frame::View> views;
  dispatch.bindings.forEachSlot(shader.module.interface,
                                [&](const shader::Declaration& declared, shader::Slot slot) {
                                  if (std::ranges::count(declared.variables, variable) > 0)
                                    views.push_back(dispatch.bindings.at(slot).view);
                                });
  return views;
}

frame::Dispatch instrumentedDispatch(frame::Dispatch dispatch, const shader::Instrumented& shader,
                                     const frame::Buffer& log) {
  dispatch.module = &shader.module;
  dispatch.bindings[shader.logSlot] = log;
  dispatch.overlapsNext = false;
  return dispatch;
}

frame::Buffer Recorder::logOf(uint64_t bytes) {
  if (bytes > log_.bytes)
    log_ = arena_.emplace(device_).buffer(
        std::min(std::bit_ceil(bytes), std::max(bytes, device_.info().limits.bufferRange)));
  return {log_.resource, bytes};
}

Recording Recorder::record(const Subject& subject, const frame::Label& label, Sample& sample) {
  const shader::Instrumented& shader = subject.shader;
  shader::Words words;
  addSizes(subject, words);
  const uint32_t strataAt = nextIndexIn(words);
  std::ranges::copy(shader::Words{sample.stride, subject.groups.x, subject.groups.y, strataAt,
                                  sample.capacity(), sample.head, sample.ring - 1},
                    words.begin());
  const auto groups = static_cast<uint32_t>(sample.groups.size());
  const auto ofGroup = static_cast<uint32_t>(1 + shader.blocks.size());
  const uint32_t countersAt = strataAt + groups * log::stratumWords;
  const uint32_t eventsAt = (countersAt + groups * ofGroup) / wordsOfAnEvent + 1;
  uint32_t end = eventsAt;
  for (uint32_t i = 0; i < groups; ++i) {
    const SampledGroup& group = sample.groups[i];
    words.insert(words.end(), {group.index, countersAt + i * ofGroup, group.isTraced ? end : 0});
    if (group.isTraced) end += subject.threads * sample.capacity();
  }

  gpu::Stream& stream = device_.stream();
  const frame::Buffer buffer = logOf(uint64_t{end} * sizeof(log::Event));
  stream.run({frame::Clear{buffer}, label});
  gpu::upload(stream, buffer, words);
  stream.run({instrumentedDispatch(subject.dispatch, shader, buffer), label});
  words = gpu::download<uint32_t>(stream, buffer, size_t{eventsAt} * wordsOfAnEvent);
  const auto events = gpu::download<log::Event>(
      stream, {buffer.resource, buffer.bytes - 4 * words.size(), 4 * words.size()}, end - eventsAt);

  Recording recording{.mayBeCutShort =
                          device_.info().isSoftware() && words[log::mostTurns] >= UINT16_MAX / 2};
  for (uint32_t site = 0; site < shader.sites.size(); ++site) {
    if ((words[log::flags + site / 32] >> site % 32 & 1U) != 0) recording.outOfBounds.insert(site);
  }
  std::span<const log::Event> unread = events;
  auto counters = words.begin() + countersAt;
  for (SampledGroup& group : sample.groups) {
    group.longest = *counters;
    group.counters.assign(counters + 1, counters + ofGroup);
    counters += ofGroup;
    if (!group.isTraced) continue;
    GroupTrace& trace = recording.traces.emplace_back(GroupTrace{{}, group.traceWeight});
    for (; trace.threads.size() < subject.threads; unread = unread.subspan(sample.capacity()))
      trace.threads.push_back(
          traceIn(unread.first(sample.capacity()), sample, shader.sites.size()));
  }
  return recording;
}

}  // namespace pyro::trace

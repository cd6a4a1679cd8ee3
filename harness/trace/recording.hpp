// Runs one instrumented dispatch, and reads its log.
#pragma once

#include "gpu/device.hpp"
#include "shader/instrument.hpp"
#include "trace/sample.hpp"

namespace pyro::trace {

struct ThreadTrace {
  std::vector<shader::log::Event> events;
  // If it had no room for all, the index of the first event after those that are missing.
  std::optional<size_t> gap;
};

inline uint32_t siteOf(const shader::log::Event& event) {
  return event.site % shader::log::mostSites;
}

struct GroupTrace {
  std::vector<ThreadTrace> threads;
  double weight;
};

struct Recording {
  std::set<uint32_t> outOfBounds;  // sites
  std::vector<GroupTrace> traces;
  // Lavapipe ends all loops after 65,535 turns, and those that it would have unrolled now count
  // too.
  bool mayBeCutShort = false;
};

// A dispatch with all that the host must know of it.
struct Subject {
  const frame::Dispatch& dispatch;
  const shader::Instrumented& shader;
  glm::uvec3 groups;
  uint32_t threads;  // of a group

  // What is bound where a variable is declared, with an entry for each element of an array.
  std::vector<frame::View> viewsOf(uint32_t variable) const;
};

// The same dispatch, with the instrumented shader and its log.
frame::Dispatch instrumentedDispatch(frame::Dispatch dispatch, const shader::Instrumented& shader,
                                     const frame::Buffer& log);

// It keeps one log, which grows as needed.
class Recorder {
 public:
  explicit Recorder(gpu::Device& device) : device_(device) {}

  // Fills in the sample's counters, and waits for the device.
  Recording record(const Subject& subject, const frame::Label& label, Sample& sample);

 private:
  frame::Buffer logOf(uint64_t bytes);

  gpu::Device& device_;
  std::optional<gpu::Arena> arena_;
  frame::Buffer log_;
};

}  // namespace pyro::trace

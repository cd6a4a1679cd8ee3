// Decides which dispatches are copied.
//
// The program runs only once, so nobody knows yet which kernels will be the heaviest. Each kernel
// therefore has its first call copied, and then its eighth, whose data is more likely to be
// typical. So has any call with over twice as many groups as those before it.
#pragma once

#include <regex>

#include "layer/command_buffer.hpp"

namespace pyro::layer {

// The call of a kernel, and the submission of a command buffer, that is copied after the first.
inline constexpr uint64_t laterTurn = 8;

class Copier {
 public:
  explicit Copier(const capture::Copying& settings)
      : settings_(settings), filter_(settings.filter) {}

  bool isOn() const { return settings_.limitBytes > 0; }
  bool takesFrame() const { return settings_.frame > 0; }
  bool hasBegun() const { return submittedCalls_ >= settings_.skip; }
  void countSubmitted(size_t calls) { submittedCalls_ += calls; }

  // Null if this call is not to be copied.
  std::shared_ptr<Snapshot> snapshotFor(const CommandBuffer& commands, const Call& call,
                                        const Launch& launch);
  // For a snapshot whose command buffer was never submitted.
  void takeAnother(const Kernel& kernel);

  // The host's memory that snapshots hold.
  std::atomic<uint64_t> heldBytes = 0;

 private:
  struct History {
    uint64_t calls = 0;
    uint64_t mostGroups = 0;  // of a call that was copied
    bool hasLaterCopy = false;
    uint64_t earlyCopies = 0;  // from before copying began
    std::map<Label, bool> matches{};
  };

  bool matches(const Call& call, bool hasLabels, History& history) const;
  bool wants(History& history, const Call& call, uint64_t groups, const Recording& recording) const;

  capture::Copying settings_;
  std::regex filter_;
  std::atomic<uint64_t> submittedCalls_ = 0;
  std::mutex mutex_;
  std::map<const Kernel*, History> histories_;
  uint64_t callsInFrame_ = 0;
};

}  // namespace pyro::layer

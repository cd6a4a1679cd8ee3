#pragma once

#include <functional>
#include <memory>
#include <span>

#include "gpu/timing.hpp"

namespace pyro::gpu {

class Commands;
class Descriptors;
class Pipelines;
struct Context;
struct Resource;

// Executes commands on the device, in their order. Barriers, timestamps and submissions happen here
// and nowhere else.
class Stream {
 public:
  explicit Stream(Context& context);
  ~Stream();

  void run(const frame::Command& command);
  void run(const std::vector<frame::Command>& commands);
  // Has the driver compile their pipelines on the options' threads, and returns when it has.
  void compileAhead(const std::vector<frame::Command>& commands);
  // Runs the operation under the label that was set last.
  void run(frame::Operation operation) { run(frame::Command{std::move(operation), label_}); }
  void setLabel(std::string_view stage = {}, std::string_view pass = {}, int level = -1) {
    label_ = {std::string(stage), std::string(pass), level};
  }

  // Makes a new resource usable, and clears it.
  void initialize(const frame::View& view);
  // Transfers wait for the device. An image's bytes are the texels of one mip level, with x varying
  // fastest.
  void write(const frame::View& view, std::span<const std::byte> bytes);
  void read(const frame::View& view, std::span<std::byte> bytes);

  void finish();
  // finish() for destructors. An error is kept for the next call that can throw.
  void drain() noexcept;

  // Runs `work` and returns its GPU times.
  std::vector<Span> timed(Granularity granularity, const std::function<void()>& work);

  // Runs `work`, and shows each of its commands to `admit`, which may drop it.
  using Watcher = std::function<bool(const frame::Command&)>;
  void watched(const Watcher& admit, const std::function<void()>& work);

 private:
  bool compilesAhead() const;
  bool mustWait(const frame::Command& command);
  void runWaiting();
  void execute(const frame::Command& command);
  void execute(const frame::Dispatch& dispatch, const frame::Label& label);
  void execute(const frame::Clear& clear, const frame::Label& label);
  void execute(const frame::Copy& copy, const frame::Label& label);
  void execute(const frame::Update& update, const frame::Label& label);
  void open(const frame::Label& label, std::string_view kernel, uint64_t bytes,
            const KernelUsage& usage = {});
  void endSpan();
  template <class Byte>
  void transfer(frame::View view, std::span<Byte> host);

  Context& context_;
  std::unique_ptr<Pipelines> pipelines_;
  std::unique_ptr<Descriptors> descriptors_;
  std::unique_ptr<Commands> commands_;
  std::unique_ptr<Resource> staging_;
  frame::Label label_;
  Watcher admit_;
  // An untimed dispatch that has no pipeline yet waits here, and so do the commands after it. Their
  // pipelines are compiled together, once a result is needed.
  std::vector<frame::Command> waiting_;
  std::exception_ptr deferredError_;
  uint32_t pendingOperations_ = 0;
  uint64_t pendingBytes_ = 0;
  std::optional<Granularity> granularity_;
  std::vector<Span> spans_;
  size_t finishedSpans_ = 0;
  bool spanIsOpen_ = false;
};

template <class T>
void upload(Stream& stream, const frame::Buffer& buffer, const std::vector<T>& values) {
  stream.write(buffer, std::as_bytes(std::span(values)));
}

template <class T>
std::vector<T> download(Stream& stream, const frame::Buffer& buffer, size_t count) {
  std::vector<T> values(count);
  stream.read(buffer, std::as_writable_bytes(std::span(values)));
  return values;
}

// An image's channels as floats, whatever its format.
void uploadFloats(Stream& stream, const frame::Image& image, std::span<const float> values);
std::vector<float> downloadFloats(Stream& stream, const frame::Image& image);

}  // namespace pyro::gpu

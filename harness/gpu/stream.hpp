#pragma once

#include <functional>
#include <memory>
#include <span>

#include "gpu/kernel.hpp"
#include "gpu/timing.hpp"

namespace pyro::gpu {

class Commands;
class Pipelines;
class ShaderLibrary;
struct Context;

// Work for the device, which runs in order: every operation sees the results of those before it.
// Barriers, timestamps and submissions happen here and nowhere else.
class Stream {
 public:
  Stream(Context& context, const ShaderLibrary& shaders);
  ~Stream();

  void dispatch(Dispatch dispatch);
  void clear(const Buffer& buffer);
  void clear(const Image& image);
  // Both have the same size.
  void copy(const Buffer& source, const Buffer& target);
  void copy(const Image& source, const Image& target);
  // The start of the buffer gets up to 64 KiB. Unlike a transfer, it does not wait.
  void update(const Buffer& buffer, std::span<const std::byte> bytes);
  // Makes a new image usable, and clears it.
  void prepare(const Image& image);

  // Transfers wait for the device. An image's bytes are its texels, with x varying fastest.
  void write(const Buffer& buffer, std::span<const std::byte> bytes);
  void read(const Buffer& buffer, std::span<std::byte> bytes);
  void write(const Image& image, std::span<const std::byte> bytes);
  void read(const Image& image, std::span<std::byte> bytes);

  void finish();
  // finish() for destructors. An error is kept for the next call that can throw.
  void drain() noexcept;

  void setLabel(std::string_view stage = {}, std::string_view pass = {}, int level = -1) {
    label_ = {std::string(stage), std::string(pass), level};
  }

  // Runs `work` and returns its GPU times.
  std::vector<Span> timed(Granularity granularity, const std::function<void()>& work);

  // Runs `work`, and shows each of its dispatches to `admit`, which may drop it.
  void watched(const std::function<bool(const Dispatch&)>& admit,
               const std::function<void()>& work);

 private:
  void open(std::string_view kernel, uint64_t bytes, const KernelUsage& usage);
  void endSpan();
  template <class Target, class Byte>
  void transfer(const Target& target, std::span<Byte> host);

  Context& context_;
  const ShaderLibrary& shaders_;
  std::unique_ptr<Pipelines> pipelines_;
  std::unique_ptr<Commands> commands_;
  std::unique_ptr<Resource> staging_;
  Label label_;
  std::function<bool(const Dispatch&)> admit_;
  std::exception_ptr deferredError_;
  uint32_t pendingOperations_ = 0;
  uint64_t pendingBytes_ = 0;
  std::optional<Granularity> granularity_;
  std::vector<Span> spans_;
  size_t finishedSpans_ = 0;
  bool spanIsOpen_ = false;
};

template <class T>
void upload(Stream& stream, const Buffer& buffer, const std::vector<T>& values) {
  stream.write(buffer, std::as_bytes(std::span(values)));
}

template <class T>
std::vector<T> download(Stream& stream, const Buffer& buffer, size_t count) {
  std::vector<T> values(count);
  stream.read(buffer, std::as_writable_bytes(std::span(values)));
  return values;
}

// An image's channels as floats, whatever its format.
void uploadFloats(Stream& stream, const Image& image, std::span<const float> values);
std::vector<float> downloadFloats(Stream& stream, const Image& image);

}  // namespace pyro::gpu

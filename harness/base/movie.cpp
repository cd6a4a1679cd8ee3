#include "base/movie.hpp"

#include <webp/demux.h>
#include <webp/encode.h>
#include <webp/mux.h>

#include "base/error.hpp"
#include "base/scope_exit.hpp"

namespace pyro {

void MovieWriter::add(const Picture& frame, int duration) {
  WebPAnimEncoderOptions options;
  WebPAnimEncoderOptionsInit(&options);
  // Every frame is whole. One that is patched onto the last leaves ghosts of faint smoke.
  options.kmax = 1;
  if (!encoder_)
    encoder_.reset(WebPAnimEncoderNew(frame.width, frame.height, &options), WebPAnimEncoderDelete);
  WebPConfig config;
  WebPPicture picture;
  if (!WebPConfigPreset(&config, WEBP_PRESET_PHOTO, 92) || !WebPPictureInit(&picture))
    throw WriteError("cannot set up the WebP library");
  config.method = 1;
  picture.use_argb = 1;
  picture.width = frame.width;
  picture.height = frame.height;
  const ScopeExit release([&] { WebPPictureFree(&picture); });
  if (!encoder_ ||
      !WebPPictureImportRGB(&picture, frame.bytes.data(), Picture::channels * frame.width) ||
      !WebPAnimEncoderAdd(encoder_.get(), &picture, time_, &config))
    throw WriteError("cannot encode a movie of {} by {} pixels", frame.width, frame.height);
  time_ += duration;
}

std::string MovieWriter::finish() {
  WebPData data{};
  const ScopeExit release([&] { WebPDataClear(&data); });
  if (!WebPAnimEncoderAdd(encoder_.get(), nullptr, time_, nullptr) ||
      !WebPAnimEncoderAssemble(encoder_.get(), &data))
    throw WriteError("cannot encode a movie: {}", WebPAnimEncoderGetError(encoder_.get()));
  return {reinterpret_cast<const char*>(data.bytes), data.size};
}

MovieReader::MovieReader(std::string bytes, std::string source)
    : bytes_(std::make_unique<std::string>(std::move(bytes))), source_(std::move(source)) {
  const WebPData data{reinterpret_cast<const uint8_t*>(bytes_->data()), bytes_->size()};
  decoder_.reset(WebPAnimDecoderNew(&data, nullptr), WebPAnimDecoderDelete);
  WebPAnimInfo info{};
  if (!WebPAnimDecoderGetInfo(decoder_.get(), &info))
    throw InputError("{}: this movie is cut off or damaged", source_);
  frame_ = Picture(static_cast<int>(info.canvas_width), static_cast<int>(info.canvas_height));
  advanceTo(0);
}

void MovieReader::advanceTo(int time) {
  while (end_ <= time && nextChange()) {
    uint8_t* rgba = nullptr;
    if (!WebPAnimDecoderGetNext(decoder_.get(), &rgba, &end_))
      throw InputError("{}: this movie is cut off or damaged", source_);
    for (size_t i = 0; i < frame_.bytes.size(); ++i) frame_.bytes[i] = rgba[i / 3 * 4 + i % 3];
  }
}

std::optional<int> MovieReader::nextChange() const {
  return WebPAnimDecoderHasMoreFrames(decoder_.get()) ? std::optional(end_) : std::nullopt;
}

}  // namespace pyro

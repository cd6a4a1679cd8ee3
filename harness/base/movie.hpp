// Movies as animated WebP, which browsers play. Times are in milliseconds.
#pragma once

#include <memory>

#include "base/picture.hpp"

struct WebPAnimDecoder;
struct WebPAnimEncoder;

namespace pyro {

class MovieWriter {
 public:
  void add(const Picture& frame, int duration);
  bool isEmpty() const { return !encoder_; }
  // The file's bytes. It loops.
  std::string finish();

 private:
  std::shared_ptr<WebPAnimEncoder> encoder_;
  int time_ = 0;
};

class MovieReader {
 public:
  // Errors name `source`.
  MovieReader(std::string bytes, std::string source);

  // Goes on to the frame that is shown at this time, or else to the last.
  void advanceTo(int time);
  const Picture& frame() const { return frame_; }
  // Nothing in the last frame.
  std::optional<int> nextChange() const;
  int endOfFrame() const { return end_; }

 private:
  std::unique_ptr<std::string> bytes_;
  std::string source_;
  std::shared_ptr<WebPAnimDecoder> decoder_;
  Picture frame_;
  int end_ = -1;
};

}  // namespace pyro

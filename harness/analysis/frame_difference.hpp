#pragma once

#include "base/picture.hpp"

namespace pyro {

// In 8-bit levels, taking for each pixel the channel that differs most.
struct FrameDifference {
  size_t changedPixels = 0;
  double worstBlock = 0;  // the largest mean over a block of 4x4 pixels
  double mean = 0;
  // How far the levels moved, whatever became of their places, over the first picture's contrast.
  double toneChange = 0;

  // Chaos moves a picture's details about, and keeps its tones. A black or empty one does not.
  bool showsTheSameKindOfPicture() const { return toneChange < 0.3; }

  // The first catches a small bright patch, and the second a faint change of everything.
  bool exceeds(double tolerance) const { return worstBlock > tolerance || mean > tolerance / 8; }
};

// These take pictures of one size.
FrameDifference differenceOf(const Picture& before, const Picture& after);
// Before, after, and their difference made eight times as bright.
Picture sideBySide(const Picture& before, const Picture& after);

}  // namespace pyro

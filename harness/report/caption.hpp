#pragma once

#include <string>

#include "base/picture.hpp"

namespace pyro {

// Writes in white into the top left corner. The font has only ASCII and line breaks.
void writeCaption(Picture& picture, std::string text);

// Copies a picture into a larger one, with its top left corner at x and y.
void paste(const Picture& part, Picture& whole, int x, int y);

}  // namespace pyro

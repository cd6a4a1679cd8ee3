#include "report/caption.hpp"

#include <stb_easy_font.h>

#include <algorithm>

#include "base/grid.hpp"

namespace pyro {

void writeCaption(Picture& picture, std::string text) {
  std::ranges::replace_if(
      text, [](char letter) { return letter != '\n' && (letter < ' ' || letter > '~'); }, '?');
  // As the library lays them out: four of these are a rectangle.
  struct Vertex {
    float x, y, z;
    uint32_t colour;
  };
  std::vector<Vertex> vertices(64 * text.size());
  const int rectangles = stb_easy_font_print(4, 4, text.data(), nullptr, vertices.data(),
                                             static_cast<int>(vertices.size() * sizeof(Vertex)));
  const int scale = picture.width < 400 ? 1 : 2;
  for (size_t i = 0; i < static_cast<size_t>(rectangles); ++i) {
    const Cell low = scale * Cell(vertices[4 * i].x, vertices[4 * i].y, 0);
    const Cell high = scale * Cell(vertices[4 * i + 2].x, vertices[4 * i + 2].y, 0);
    forEachCell({high.x - low.x, high.y - low.y, Picture::channels}, [&](Cell offset) {
      const Cell at = low + offset;
      if (at.x < picture.width && at.y < picture.height) picture.at(at.x, at.y, at.z) = UINT8_MAX;
    });
  }
}

void paste(const Picture& part, Picture& whole, int x, int y) {
  const Grid size(std::min(part.width, whole.width - x), std::min(part.height, whole.height - y),
                  Picture::channels);
  forEachCell(size,
              [&](Cell at) { whole.at(x + at.x, y + at.y, at.z) = part.at(at.x, at.y, at.z); });
}

}  // namespace pyro

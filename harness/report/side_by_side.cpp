#include "report/side_by_side.hpp"

#include <stb_easy_font.h>
#include <glm/common.hpp>

#include <cmath>

#include "base/movie.hpp"
#include "base/system.hpp"
#include "record/folder.hpp"

namespace pyro {
namespace {

struct Tile {
  std::string name;
  MovieReader movie;
};

// In the top left corner. The font has only ASCII.
void writeOn(Picture& picture, std::string text) {
  std::ranges::replace_if(
      text, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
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

Picture tiled(const std::vector<Tile>& tiles) {
  constexpr int widest = 1920;
  const int count = static_cast<int>(tiles.size());
  const int columns = count <= 3 ? count : static_cast<int>(std::ceil(std::sqrt(count)));
  const Picture& first = tiles.front().movie.frame();
  const int factor = std::min((columns * std::max(first.width, first.height) + widest - 1) / widest,
                              std::min(first.width, first.height));
  const Grid size(first.width / factor, first.height / factor, Picture::channels);
  Picture all(columns * size.x, (count + columns - 1) / columns * size.y);
  int index = 0;
  for (const Tile& tile : tiles) {
    Picture own = shrunk(tile.movie.frame(), factor);
    writeOn(own, tile.name);
    const Cell corner = Cell(index % columns, index / columns, 0) * size;
    forEachCell(glm::min(size, Grid(own.width, own.height, size.z)), [&](Cell at) {
      all.at(corner.x + at.x, corner.y + at.y, at.z) = own.at(at.x, at.y, at.z);
    });
    ++index;
  }
  return all;
}

// The cases may differ in their steps, so they are matched by time.
std::string together(std::vector<Tile> tiles) {
  constexpr int shortestFrame = 15;
  MovieWriter writer;
  for (int time = 0;;) {
    throwIfInterrupted();
    std::optional<int> next;
    int end = time + shortestFrame;
    for (Tile& tile : tiles) {
      tile.movie.advanceTo(time);
      if (const auto change = tile.movie.nextChange())
        next = std::min(next.value_or(*change), *change);
      end = std::max(end, tile.movie.endOfFrame());
    }
    const int duration = std::max(next.value_or(end) - time, shortestFrame);
    writer.add(tiled(tiles), duration);
    if (!next) return writer.finish();
    time += duration;
  }
}

}  // namespace

void writeSideBySideMovies(const Run& run) {
  constexpr size_t mostTiles = 12;
  if (!run.header.scenario.capture.has(FileFormat::movie)) return;
  std::map<Path, std::vector<const Case*>> byGrid;
  for (const CaseRecord& record : run.cases) {
    if (pathExists(moviePath(run.folder, record.subject)))
      byGrid[sideBySidePath(run.folder, record.subject.grid)].push_back(&record.subject);
  }
  for (const auto& [target, cases] : byGrid) {
    std::vector<Tile> tiles;
    for (const Case* subject : std::span(cases).first(std::min(cases.size(), mostTiles))) {
      const Path source = moviePath(run.folder, *subject);
      tiles.push_back({subject->variant, {readFile(source), source.string()}});
    }
    if (tiles.size() > 1) writeFile(target, together(std::move(tiles)));
  }
}

}  // namespace pyro

#include "report/side_by_side.hpp"

#include <cmath>

#include "base/movie.hpp"
#include "base/system.hpp"
#include "record/folder.hpp"
#include "report/caption.hpp"

namespace pyro {
namespace {

struct Tile {
  std::string name;
  MovieReader movie;
};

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
    writeCaption(own, tile.name);
    paste(own, all, index % columns * size.x, index / columns * size.y);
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

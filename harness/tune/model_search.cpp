#include "tune/model_search.hpp"

#include <algorithm>
#include <bit>

#include "base/error.hpp"

namespace pyro::tune {
namespace {

// Each batch costs the start of a process, so batches grow once a trial teaches less. That comes
// sooner in a small space, of which the samples soon cover much.
constexpr size_t smallestBatch = 12;
constexpr size_t largestBatch = 128;
// The time of the model grows with the cube of its samples, and with the number of its candidates.
constexpr size_t mostSamples = 256;
constexpr size_t scatteredCandidates = 2000;
constexpr size_t leaders = 12;
// After so many points in a row that are not admitted, a space counts as used up.
constexpr uint64_t longestWalk = 200'000;

// The place of an index in a seeded shuffle of all those below `size`, which is never stored. It is
// a Feistel network over a few more bits than the size needs, applied until the result is small
// enough.
uint64_t shuffled(uint64_t index, uint64_t size, uint64_t seed) {
  const auto half = static_cast<unsigned>(std::bit_width(size) + 1) / 2;
  const uint64_t mask = (uint64_t{1} << half) - 1;
  do {
    for (uint64_t round = 0; round < 4; ++round) {
      const uint64_t low = index & mask;
      index = low << half | ((index >> half ^ scrambled(low + scrambled(4 * seed + round))) & mask);
    }
  } while (index >= size);
  return index;
}

}  // namespace

ModelSearch::ModelSearch(Space space, uint64_t seed)
    : space_(std::move(space)), random_(seed), seed_(seed) {}

uint64_t ModelSearch::sizeOf(const std::vector<Axis>& axes) {
  constexpr uint64_t largest = 1'000'000'000'000'000;
  uint64_t size = 1;
  for (const Axis& axis : axes) {
    if (size > largest / axis.numbers.size())
      throw InputError("there are over 10^15 combinations to search, which is the limit");
    size *= axis.numbers.size();
  }
  return size;
}

Point ModelSearch::pointAt(uint64_t index, const std::vector<Axis>& axes) {
  Point point(axes.size());
  for (size_t axis = axes.size(); axis-- > 0; index /= axes[axis].numbers.size())
    point[axis] = index % axes[axis].numbers.size();
  return point;
}

std::vector<Point> ModelSearch::propose(size_t most) {
  const size_t known = samples_.size();
  const size_t count = std::clamp<size_t>(std::max(known / 6, 3 * known * known / size_),
                                          smallestBatch, largestBatch);
  std::vector<Point> batch;
  const auto take = [&](const Point& point) {
    const bool isTaken = claim(point);
    if (isTaken) batch.push_back(point);
    return isTaken;
  };
  if (samples_.size() >= smallestBatch) {
    const std::vector<Sample> samples = samplesToLearnFrom();
    const std::vector<Point> candidates = candidatesAround(samples);
    if (candidates.size() > count) {
      model_.learnFrom(samples);
      model_.choose(samples, candidates, count, take);
    }
  }
  if (batch.size() < count) {
    wander([&](const Point& point) {
      take(point);
      return batch.size() < count;
    });
  }
  // Without a model none is more promising than another, and a small matrix keeps its order.
  if (samples_.size() < smallestBatch)
    std::ranges::sort(batch.begin(),
                      batch.begin() + static_cast<std::ptrdiff_t>(std::min(most, batch.size())));
  // A search with a lower limit thus makes the same choices, as far as it goes.
  for (; batch.size() > most; batch.pop_back()) claimed_.erase(batch.back());
  return batch;
}

void ModelSearch::observe(const Point& point, std::optional<double> ms) {
  claimed_.insert(point);
  samples_.push_back({point, ms ? 1 / std::max(*ms, 1e-9) : 0});
}

bool ModelSearch::claim(const Point& point) {
  return claimed_.insert(point).second && space_.admits(point);
}

void ModelSearch::wander(const std::function<bool(const Point&)>& visit) {
  for (uint64_t step = 0; step < std::min(size_, longestWalk); ++step) {
    place_ = (place_ + 1) % size_;
    const Point point = pointAt(shuffled(place_, size_, seed_), space_.axes);
    if (!claimed_.contains(point) && !visit(point)) return;
  }
}

// The fastest come first. If there are too many, half are the fastest and half are drawn from the
// rest.
std::vector<Sample> ModelSearch::samplesToLearnFrom() {
  std::vector<Sample> samples = samples_;
  std::ranges::stable_sort(samples, std::greater(), &Sample::speed);
  if (samples.size() <= mostSamples) return samples;
  std::vector<Sample> rest(samples.begin() + mostSamples / 2, samples.end());
  random_.shuffle(rest);
  std::copy_n(rest.begin(), mostSamples / 2, samples.begin() + mostSamples / 2);
  samples.resize(mostSamples);
  return samples;
}

// Points from all over the space, and those that differ from a leader on one axis or on two.
std::vector<Point> ModelSearch::candidatesAround(const std::vector<Sample>& samples) {
  std::set<Point> candidates;
  wander([&](const Point& point) {
    candidates.insert(point);
    return candidates.size() < scatteredCandidates;
  });
  const auto anyBelow = [&](size_t count) {
    return static_cast<size_t>(random_.between(0, static_cast<double>(count)));
  };
  for (size_t turn = 0; turn < 2 * scatteredCandidates; ++turn) {
    Point point = samples[turn % std::min(leaders, samples.size())].point;
    for (size_t changes = 1 + anyBelow(2); changes > 0; --changes) {
      const size_t axis = anyBelow(point.size());
      point[axis] = anyBelow(space_.axes[axis].numbers.size());
    }
    if (!claimed_.contains(point)) candidates.insert(point);
  }
  return {candidates.begin(), candidates.end()};
}

}  // namespace pyro::tune

#include "lift/memory.hpp"

#include <cmath>
#include <cstring>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "custom/codecs.hpp"
#include "custom/contents.hpp"

namespace pyro::lift {
namespace {

uint64_t endOf(const Part& buffer) {
  return buffer.offset + buffer.levels.front().bytes;
}

// A workload's view shows all of an image's levels or one, and all of its layers or one.
bool canBeViewOf(const Part& inner, const Part& outer) {
  const auto fits = [](size_t first, size_t count, size_t outerFirst, size_t outerCount) {
    return first >= outerFirst && first + count <= outerFirst + outerCount &&
           (count == 1 || count == outerCount);
  };
  return inner.owner == outer.owner && inner.plane == outer.plane && inner.format == outer.format &&
         fits(inner.mip, inner.levels.size(), outer.mip, outer.levels.size()) &&
         fits(inner.layer, inner.layers, outer.layer, outer.layers);
}

// The places of the values that are NaN.
std::vector<size_t> nansIn(const std::string& bytes, NumberType type) {
  std::vector<size_t> places;
  if (traitsOf(type).letter != 'f') return places;
  Numbers numbers(type, bytes.size() / traitsOf(type).bytes);
  std::memcpy(numbers.bytes().data(), bytes.data(), numbers.bytes().size());
  custom::forEachValue(
      [&](size_t index, double value) {
        if (std::isnan(value)) places.push_back(index);
      },
      &numbers);
  return places;
}

class Joiner {
 public:
  explicit Joiner(const std::vector<Dispatch>& dispatches) : dispatches_(dispatches) {
    std::set<const Part*> all;
    std::vector<const Part*> buffers;
    std::vector<const Part*> images;
    forEachReference([&](const Part& part, const Reference& /*reference*/) {
      if (all.insert(&part).second) (part.isImage() ? images : buffers).push_back(&part);
    });
    placeBuffers(buffers);
    placeImages(images);
    nameRegions();
    followContents();
    for (size_t region = 0; region < memory.regions.size(); ++region) chooseType(region);
  }

  Memory memory;

 private:
  template <class Visit>
  void forEachReference(const Visit& visit) const {
    for (const Dispatch& dispatch : dispatches_) {
      for (const Reference& each : dispatch.references) visit(dispatch.parts[each.part], each);
    }
  }

  void placeBuffers(std::vector<const Part*> parts) {
    std::ranges::stable_sort(parts, {},
                             [](const Part* each) { return std::pair(each->owner, each->offset); });
    for (size_t first = 0, next = 0; first < parts.size(); first = next) {
      uint64_t start = parts[first]->offset;
      uint64_t end = endOf(*parts[first]);
      for (; next < parts.size() && parts[next]->owner == parts[first]->owner &&
             parts[next]->offset < end;
           ++next)
        end = std::max(end, endOf(*parts[next]));
      // Each view must stay as well aligned as it was. No device asks for more than this.
      constexpr uint64_t alignment = 256;
      if (parts[next - 1]->offset != start) start -= start % alignment;
      for (size_t i = first; i < next; ++i)
        memory.placements[parts[i]] = {memory.regions.size(), parts[i]->offset - start};
      memory.regions.push_back(
          {.model = parts[first], .levels = {{"", std::string(end - start, '\0')}}});
    }
  }

  void placeImages(std::vector<const Part*> parts) {
    std::ranges::stable_sort(parts, std::greater(),
                             [](const Part* each) { return each->levels.size() * each->layers; });
    std::vector<Region>& regions = memory.regions;
    for (const Part* part : parts) {
      auto outer = std::ranges::find_if(
          regions, [&](const Region& each) { return canBeViewOf(*part, *each.model); });
      if (outer == regions.end()) {
        outer = regions.insert(outer, {.model = part});
        for (const Part::Level& level : part->levels)
          outer->levels.push_back({"", std::string(level.bytes, '\0')});
      }
      memory.placements[part] = {static_cast<size_t>(outer - regions.begin()), 0,
                                 part->mip - outer->model->mip, part->layer - outer->model->layer};
    }
  }

  void name(Region& region, std::string wish) {
    constexpr size_t longest = 50;
    wish.resize(std::min(wish.size(), longest));
    std::ranges::replace_if(
        wish, [](unsigned char letter) { return letter > 'z' || std::isalnum(letter) == 0; }, '_');
    if (wish.empty() || std::isdigit(wish.front()) != 0) wish.insert(0, "_");
    region.name = wish;
    // Its files must also differ where letter case does not count.
    for (int number = 2; !names_.insert(lowercase(region.name)).second; ++number)
      region.name = fmt::format("{}_{}", wish, number);
    for (size_t mip = 0; mip < region.levels.size(); ++mip)
      region.levels[mip].name = mip == 0 ? region.name : fmt::format("{}.mip{}", region.name, mip);
  }

  void nameRegions() {
    forEachReference([&](const Part& part, const Reference& reference) {
      Region& region = memory.regions[memory.placements.at(&part).region];
      if (region.name.empty()) name(region, reference.name);
    });
  }

  // Shows `visit` each level of the dispatch's parts: its place in the region, and its bytes.
  template <class Visit>
  void forEachLevel(const Dispatch& dispatch, bool isAfter, const Visit& visit) {
    for (const Part& part : dispatch.parts) {
      if (!memory.placements.contains(&part) || (isAfter && !part.after)) continue;
      const std::string file = readFile(isAfter ? *part.after : part.before);
      Placement place = memory.placements.at(&part);
      for (const auto& [start, bytes] : part.levels) {
        if (part.isImage()) place.offset = place.layer * (bytes / part.layers);
        visit(place, std::string_view(file).substr(start, bytes));
        ++place.mip;
      }
    }
  }

  Region::Level& levelAt(const Placement& place) {
    return memory.regions[place.region].levels[place.mip];
  }

  void followContents() {
    // Going backwards leaves each byte as the first dispatch that had it found it.
    for (size_t i = dispatches_.size(); i-- > 0;) {
      forEachLevel(dispatches_[i], false, [&](const Placement& place, std::string_view bytes) {
        levelAt(place).before.replace(place.offset, bytes.size(), bytes);
      });
    }
    for (Region& region : memory.regions) {
      for (Region::Level& level : region.levels) level.after = level.before;
    }
    for (size_t i = 0; i < dispatches_.size(); ++i) {
      forEachLevel(dispatches_[i], false, [&](const Placement& place, std::string_view bytes) {
        patchIfChanged(i, place, bytes);
      });
      forEachLevel(dispatches_[i], true, [&](const Placement& place, std::string_view bytes) {
        levelAt(place).after.replace(place.offset, bytes.size(), bytes);
      });
    }
  }

  void patchIfChanged(size_t dispatch, const Placement& place, std::string_view bytes) {
    if (levelAt(place).after.compare(place.offset, bytes.size(), bytes) == 0) return;
    const Region& target = memory.regions[place.region];
    if (target.model->isImage())
      throw InputError("something other than a dispatch changed the image {} before dispatch {}",
                       target.name, dispatch + 1);
    levelAt(place).after.replace(place.offset, bytes.size(), bytes);
    Region source{.model = target.model, .levels = {{"", std::string(bytes), std::string(bytes)}}};
    name(source, target.name + "_update");
    memory.patches.push_back({dispatch, place, memory.regions.size(), bytes.size()});
    memory.regions.push_back(std::move(source));
  }

  // What is written decides, since that is what is checked. Bytes of several types are compared as
  // bits.
  NumberType declaredTypeOf(size_t region) const {
    std::array<std::set<std::optional<NumberType>>, 2> types;
    forEachReference([&](const Part& part, const Reference& reference) {
      if (memory.placements.at(&part).region == region)
        types.at(reference.writes ? 1 : 0).insert(reference.type);
    });
    const auto& deciding = types[1].empty() ? types[0] : types[1];
    const NumberType type =
        deciding.size() == 1 ? deciding.begin()->value_or(NumberType::uint32) : NumberType::uint32;
    const NumberTraits& traits = traitsOf(type);
    if (traits.unit == 1) return type;
    return traits.bytes == 1 ? NumberType::uint8 : NumberType::uint16;
  }

  // No check lets a NaN pass. One that was there before and after is only stale memory, and becomes
  // 0. If the dispatches have made one, a buffer is compared as bits.
  void chooseType(size_t place) {
    Region& region = memory.regions[place];
    const bool isImage = region.model->isImage();
    region.type = isImage ? custom::formatNamed(region.model->format).type : declaredTypeOf(place);
    const size_t size = traitsOf(region.type).bytes;
    bool isWritten = false;
    forEachReference([&](const Part& part, const Reference& reference) {
      isWritten = isWritten || (reference.writes && memory.placements.at(&part).region == place);
    });
    for (auto& [name, before, after] : region.levels) {
      const std::vector<size_t> nans =
          isWritten ? nansIn(after, region.type) : std::vector<size_t>();
      const auto isStale = [&, &old = before, &now = after](size_t index) {
        return old.compare(index * size, size, now, index * size, size) == 0;
      };
      if (std::ranges::all_of(nans, isStale)) {
        for (const size_t index : nans) {
          before.replace(index * size, size, size, '\0');
          after.replace(index * size, size, size, '\0');
        }
      } else if (!isImage) {
        region.type = NumberType::uint32;
      }
      const size_t whole = traitsOf(region.type).bytes;
      before.resize((before.size() + whole - 1) / whole * whole);
      after.resize(before.size());
    }
  }

  const std::vector<Dispatch>& dispatches_;
  std::set<std::string> names_;
};

}  // namespace

Memory memoryOf(const std::vector<Dispatch>& dispatches) {
  return std::move(Joiner(dispatches).memory);
}

}  // namespace pyro::lift

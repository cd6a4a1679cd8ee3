#include "capture/log.hpp"

#include <fmt/format.h>

#include <map>
#include <numeric>
#include <set>

#include "base/journal.hpp"
#include "base/text.hpp"
#include "capture/protocol.hpp"

namespace pyro::capture {
namespace {

// What the program has said of a kernel.
struct Identity {
  std::string hash;
  std::string name;
  std::string entry;
  std::set<std::string> labels{};
  std::optional<size_t> place{};  // in the Log, once it has been called

  std::string bestName() const {
    if (!name.empty()) return name;
    if (!labels.empty() && labels.size() <= mostLabels)
      return join({labels.begin(), labels.end()}, "+");
    return entry == "main" ? "" : entry;
  }
};

// A name must fit into a table's cell.
std::string plain(const Json& text) {
  constexpr size_t longest = 100;
  std::string name(utf8Prefix(text.get<std::string>(), longest));
  std::ranges::replace_if(
      name, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, ' ');
  return std::string(trimmed(name));
}

std::string uuidIn(const Json& bytes) {
  std::string text;
  for (size_t i = 0; i < bytes.size(); ++i)
    text +=
        fmt::format("{}{:02x}", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", bytes[i].get<int>());
  return text;
}

class LogReader {
 public:
  void read(const Path& file) {
    numbered_.clear();
    firstCall_ = log_.calls.size();
    Journal::replay(file, [&](const Node& line) { take(line.value()); });
  }

  Log finish() {
    std::map<std::string, size_t> uses;
    for (const auto& [key, each] : identities_) uses[each.bestName()] += each.place ? 1U : 0U;
    std::set<std::string> taken;
    for (const auto& [key, each] : identities_) {
      if (!each.place) continue;
      std::string name = each.bestName();
      if (name.empty() || uses[name] > 1) name = withHash(name, each.hash);
      while (!taken.insert(name).second) name += '+';
      log_.kernels[*each.place].name = name;
    }
    return std::move(log_);
  }

 private:
  void take(const Json& line) {
    if (line.contains("device")) {
      log_.devices.push_back({line["device"].get<std::string>(), uuidIn(memberOf(line, "uuid")),
                              line["process"].get<int>(), line["tick_ns"].get<double>()});
    } else if (line.contains("kernel")) {
      const Identity told{line["hash"].get<std::string>(), plain(line["name"]),
                          line["entry"].get<std::string>()};
      numbered_.push_back(&identities_.try_emplace({told.hash, told.name}, told).first->second);
    } else if (line.contains("label")) {
      identityAt(line["of"]).labels.insert(plain(line["label"]));
    } else if (line.contains("calls")) {
      takeCalls(line["calls"], line["queue"].get<uint32_t>());
    } else {
      log_.snapshots.push_back({placeOf(identityAt(line["snapshot"])),
                                line.contains("call")
                                    ? std::optional(firstCall_ + line["call"].get<size_t>())
                                    : std::nullopt,
                                line});
    }
  }

  Identity& identityAt(const Json& number) const { return *numbered_.at(number.get<size_t>()); }

  size_t placeOf(Identity& identity) {
    if (!identity.place) {
      identity.place = log_.kernels.size();
      log_.kernels.push_back({"", identity.hash, identity.entry});
    }
    return *identity.place;
  }

  void takeCalls(const Json& numbers, uint32_t queue) {
    for (size_t i = 0; i + 2 < numbers.size(); i += 3) {
      Call call{static_cast<uint32_t>(placeOf(identityAt(numbers[i]))),
                static_cast<uint32_t>(log_.devices.size() - 1), queue,
                numbers[i + 1].get<uint64_t>()};
      Kernel& kernel = log_.kernels[call.kernel];
      ++kernel.calls;
      if (const auto ticks = numbers[i + 2].get<int64_t>(); ticks != untimed) {
        call.ms = static_cast<double>(ticks) * log_.devices.back().nsPerTick / 1e6;
        kernel.totalMs += kernel.timesMs.emplace_back(*call.ms);
      }
      log_.calls.push_back(call);
    }
  }

  Log log_;
  std::map<std::pair<std::string, std::string>, Identity> identities_;
  // These two are of the file in hand.
  std::vector<Identity*> numbered_;
  size_t firstCall_ = 0;
};

}  // namespace

double Log::totalMs() const {
  double sum = 0;
  for (const Kernel& each : kernels) sum += each.totalMs;
  return sum;
}

size_t Log::untimedCalls() const {
  return static_cast<size_t>(
      std::ranges::count_if(calls, [](const Call& each) { return !each.ms; }));
}

std::vector<size_t> Log::byTime() const {
  std::vector<size_t> places(kernels.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, {}, [&](size_t each) { return -kernels[each].totalMs; });
  return places;
}

Log readLog(const Path& folder) {
  // A log's name starts with the time at which its device was made.
  const std::set<Path> files(std::filesystem::directory_iterator(folder), {});
  LogReader reader;
  for (const Path& file : files) reader.read(file);
  return reader.finish();
}

}  // namespace pyro::capture

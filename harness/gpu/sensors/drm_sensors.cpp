// AMD's and Intel's cards, from the files of the kernel's amdgpu, i915 and xe drivers.

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/system.hpp"
#include "gpu/sensors/drm_clients.hpp"
#include "gpu/sensors/sensors.hpp"

namespace pyro::gpu {
namespace {

// The folder in `parent` whose name is `stem` and a number that the kernel chose.
Path numberedFolder(const Path& parent, const std::string& stem) {
  for (const Path& folder : foldersIn(parent)) {
    if (folder.filename().string().starts_with(stem)) return folder;
  }
  return parent / stem;
}

std::optional<double> firstNumberIn(std::initializer_list<Path> files) {
  for (const Path& file : files) {
    if (const auto number = numberIn(file)) return number;
  }
  return std::nullopt;
}

// A card that has dozed off since its last work gives a clock of 0, which it never worked at.
std::optional<int> positive(std::optional<double> value, double unit) {
  return value > 0 ? std::optional<int>(std::lround(value.value_or(0) * unit)) : std::nullopt;
}

class DrmSensors : public Sensors {
 public:
  DrmSensors(const Path& root, const Path& device)
      : load_(device / "gpu_busy_percent"),
        hwmon_(numberedFolder(device / "hwmon", "hwmon")),
        i915_(numberedFolder(device / "drm", "card")),
        xe_(device / "tile0/gt0/freq0"),
        clients_(root, device.filename()) {
    clients_.find();
    clients_.read(age_.seconds());
    power();
  }

  void prepare() override { clients_.find(); }

  SensorReading read() override {
    // The clock comes first, because it falls soon after the work has ended.
    SensorReading reading{
        .clockMhz = clockMhz(),
        .memoryClockMhz = clockUnderLoad("freq2_input"),
        .temperatureC =
            positive(firstNumberIn({hwmon_ / "temp1_input", hwmon_ / "temp2_input"}), 1e-3),
        .powerW = power(),
        .throttling = throttling()};
    if (const auto others = clients_.read(age_.seconds())) {
      reading.otherProcesses = others->processes;
      reading.othersPercent = others->percent;
    }
    return reading;
  }

 private:
  // amdgpu's clocks are averages, which fall with the time that the card was idle. Such a reading
  // would excuse a slowdown, so it counts only if the card was busy all the while.
  std::optional<int> clockUnderLoad(const char* file) const {
    constexpr double busyPercent = 98;
    const std::optional<double> hertz = numberIn(hwmon_ / file);
    return numberIn(load_) >= busyPercent ? positive(hertz, 1e-6) : std::nullopt;
  }

  std::optional<int> clockMhz() const {
    if (pathExists(hwmon_ / "freq1_input")) return clockUnderLoad("freq1_input");
    return positive(firstNumberIn({xe_ / "act_freq", i915_ / "gt_act_freq_mhz"}), 1);
  }

  // Intel's drivers count energy, which gives the mean power since the last reading.
  std::optional<double> power() {
    if (const auto microwatts = firstNumberIn({hwmon_ / "power1_average", hwmon_ / "power1_input"}))
      return *microwatts / 1e6;
    const auto now = firstNumberIn({hwmon_ / "energy1_input", hwmon_ / "energy2_input"});
    const auto before = std::exchange(microjoules_, now);
    const double seconds = std::exchange(sinceEnergy_, {}).seconds();
    if (!now || !before || *now <= *before) return std::nullopt;
    return (*now - *before) / 1e6 / seconds;
  }

  // Only Intel's drivers give the reasons as text.
  std::vector<Throttle> throttling() const {
    using enum Throttle;
    constexpr std::array<std::pair<const char*, Throttle>, 8> reasons{
        {{"pl1", powerCap},
         {"pl2", powerCap},
         {"pl4", powerCap},
         {"vr_tdc", powerCap},
         {"prochot", hardwareSlowdown},
         {"thermal", thermalCap},
         {"ratl", thermalCap},
         {"vr_thermalert", thermalSlowdown}}};
    std::vector<Throttle> found;
    for (const auto& [name, cause] : reasons) {
      const std::string reason = std::string("reason_") + name;
      if (firstNumberIn({xe_ / "throttle" / reason, i915_ / "gt/gt0" / ("throttle_" + reason)}) >
              0 &&
          std::ranges::count(found, cause) == 0)
        found.push_back(cause);
    }
    return found;
  }

  Path load_;
  Path hwmon_;
  Path i915_;
  Path xe_;
  DrmClients clients_;
  Stopwatch age_;
  std::optional<double> microjoules_;
  Stopwatch sinceEnergy_;
};

}  // namespace

std::unique_ptr<Sensors> drmSensors(const Path& root, const std::string& pciAddress) {
  const Path device = root / "sys/bus/pci/devices" / pciAddress;
  std::error_code absent;
  const Path driver = std::filesystem::read_symlink(device / "driver", absent).filename();
  if (driver != "amdgpu" && driver != "i915" && driver != "xe") return nullptr;
  return std::make_unique<DrmSensors>(root, device);
}

}  // namespace pyro::gpu

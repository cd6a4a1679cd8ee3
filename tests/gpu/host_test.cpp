// Sensors and memory limits, on file trees laid out as the kernel's documentation describes them.

#include "base/host.hpp"

#include <fmt/core.h>

#include "gpu/sensors/drm_clients.hpp"
#include "gpu/sensors/sensors.hpp"
#include "gpu/timing.hpp"
#include "support.hpp"

namespace pyro::gpu {
namespace {

const std::string card = "0000:03:00.0";
const Path cardFolder = "sys/bus/pci/devices/" + card;

class Host : public testing::Test {
 protected:
  void TearDown() override { removeFolder(root); }

  void write(const Path& folder, const std::map<std::string, std::string>& files) const {
    for (const auto& [name, text] : files) writeFile(root / folder / name, text + "\n");
  }

  void link(const Path& name, const Path& target) const {
    createFolder((root / name).parent_path());
    removeFile(root / name);
    std::filesystem::create_symlink(target, root / name);
  }

  SensorReading readingOf(const char* driver, const std::map<std::string, std::string>& files) {
    link(cardFolder / "driver", Path("../../bus/pci/drivers") / driver);
    write(cardFolder, files);
    sensors = drmSensors(root, card);
    return sensors->read();
  }

  void open(const Path& process, const char* file, int client, const std::string& usage,
            const std::string& device = card) const {
    link("proc" / process / "fd" / file, "/dev/dri/renderD128");
    write("proc" / process / "fdinfo",
          {{file,
            fmt::format("pos:\t0\ndrm-client-id:\t{}\ndrm-pdev:\t{}\n{}", client, device, usage)}});
  }

  Path root = Path(testing::TempDir()) / fmt::format("pyrobench-host-{}", getpid());
  std::unique_ptr<Sensors> sensors;
};

TEST_F(Host, ReadsAnAmdCardInItsUnits) {
  const SensorReading reading = readingOf("amdgpu", {{"gpu_busy_percent", "100"},
                                                     {"hwmon/hwmon4/freq1_input", "2475000000"},
                                                     {"hwmon/hwmon4/freq2_input", "1000000000"},
                                                     {"hwmon/hwmon4/temp1_input", "61000"},
                                                     {"hwmon/hwmon4/temp2_input", "80000"},
                                                     {"hwmon/hwmon4/power1_average", "203500000"}});
  EXPECT_EQ(reading.clockMhz, 2475);
  EXPECT_EQ(reading.memoryClockMhz, 1000);
  EXPECT_EQ(reading.temperatureC, 61);
  EXPECT_EQ(reading.powerW, 203.5);
  EXPECT_EQ(reading.otherProcesses, std::nullopt);
}

TEST_F(Host, TakesNoClockFromAnAmdCardThatWasPartlyIdle) {
  const SensorReading reading = readingOf("amdgpu", {{"gpu_busy_percent", "60"},
                                                     {"hwmon/hwmon4/freq1_input", "1400000000"},
                                                     {"hwmon/hwmon4/freq2_input", "456000000"}});
  EXPECT_EQ(reading.clockMhz, std::nullopt);
  EXPECT_EQ(reading.memoryClockMhz, std::nullopt);
}

TEST_F(Host, ReadsIntelsOlderDriverAndTakesNoClockFromACardThatDozes) {
  const SensorReading reading =
      readingOf("i915", {{"drm/card1/gt_act_freq_mhz", "1300"},
                         {"drm/card1/gt/gt0/throttle_reason_pl1", "1"},
                         {"drm/card1/gt/gt0/throttle_reason_pl2", "1"},
                         {"drm/card1/gt/gt0/throttle_reason_thermal", "0"}});
  EXPECT_EQ(reading.clockMhz, 1300);
  EXPECT_THAT(reading.throttling, ElementsAre(Throttle::powerCap));
  EXPECT_EQ(reading.powerW, std::nullopt);
  write(cardFolder, {{"drm/card1/gt_act_freq_mhz", "0"}});
  EXPECT_EQ(sensors->read().clockMhz, std::nullopt);
}

TEST_F(Host, ReadsIntelsNewerDriverWhosePowerComesFromEnergy) {
  const SensorReading reading = readingOf("xe", {{"tile0/gt0/freq0/act_freq", "2850"},
                                                 {"tile0/gt0/freq0/throttle/reason_thermal", "1"},
                                                 {"hwmon/hwmon2/temp2_input", "72000"},
                                                 {"hwmon/hwmon2/energy1_input", "5000000"}});
  EXPECT_EQ(reading.clockMhz, 2850);
  EXPECT_EQ(reading.temperatureC, 72);
  EXPECT_THAT(reading.throttling, ElementsAre(Throttle::thermalCap));
  EXPECT_EQ(reading.powerW, std::nullopt);
  write(cardFolder, {{"hwmon/hwmon2/energy1_input", "6000000"}});
  EXPECT_GT(sensors->read().powerW, 0);
}

TEST_F(Host, HasNoSensorsForOtherCards) {
  link(cardFolder / "driver", "../nouveau");
  EXPECT_EQ(drmSensors(root, card), nullptr);
  EXPECT_EQ(drmSensors(root, ""), nullptr);
}

TEST_F(Host, CountsWhatOthersRanOnThisCardsShaders) {
  const auto busy = [](const char* engine, int ms) {
    return fmt::format("drm-engine-{}:\t{} ns\n", engine, ms * 1'000'000L);
  };
  DrmClients clients(root, card);
  const auto readAt = [&](double seconds) {
    clients.find();
    const auto others = clients.read(seconds).value_or(DrmClients::Others{-1});
    return std::pair(others.processes, others.percent.value_or(-1));
  };
  link("proc/self", "10");
  open("10", "5", 1, busy("gfx", 100));
  open("20", "7", 2, busy("gfx", 5000));
  EXPECT_EQ(readAt(0), std::pair(1, -1));

  // None of these counts: its own work, video, a second file of one client, and another card.
  open("10", "5", 1, busy("gfx", 1000));
  for (const char* file : {"7", "8"}) open("20", file, 2, busy("gfx", 5020) + busy("dec", 900));
  open("30", "4", 3, busy("gfx", 900), "0000:04:00.0");
  EXPECT_EQ(readAt(1), std::pair(1, 2));

  open("40", "4", 4, busy("compute", 500));
  EXPECT_EQ(readAt(2), std::pair(2, 50));
  // A moment later, the share is still that of a whole second.
  EXPECT_EQ(readAt(2.001), std::pair(2, 50));
  removeFolder(root / "proc/40");
  EXPECT_EQ(readAt(4), std::pair(1, 0));
}

TEST_F(Host, CallsTheUseOfARocmJobUnknown) {
  DrmClients clients(root, card);
  double seconds = 0;
  const auto others = [&] {
    clients.find();
    const auto found = clients.read(++seconds).value_or(DrmClients::Others{-1});
    return std::pair(found.processes, found.percent);
  };
  const std::pair<int, std::optional<int>> idle(1, 0);
  link("proc/self", "10");
  open("10", "5", 1, "drm-engine-gfx:\t100 ns");
  open("20", "7", 2, "");
  others();
  EXPECT_EQ(others(), idle);
  link("proc/20/fd/8", "/dev/kfd");
  EXPECT_EQ(others(), std::pair(1, std::optional<int>()));

  // Where the kernel lists the queues, a job on another card is no rival, and any user's on this
  // is.
  const Path kfd = "sys/class/kfd/kfd";
  write(kfd, {{"topology/nodes/1/gpu_id", "111"},
              {"topology/nodes/1/properties", "location_id 768\ndomain 0"},
              {"topology/nodes/2/gpu_id", "222"},
              {"topology/nodes/2/properties", "location_id 1024\ndomain 0"},
              {"proc/20/queues/0/gpuid", "222"}});
  EXPECT_EQ(others(), idle);
  write(kfd, {{"proc/30/queues/0/gpuid", "111"}});
  EXPECT_EQ(others(), std::pair(2, std::optional<int>()));
}

TEST_F(Host, CountsCyclesWhereTheDriverKeepsNoTime) {
  const auto cycles = [](int busy, int total) {
    return fmt::format("drm-cycles-ccs:\t{}\ndrm-total-cycles-ccs:\t{}", busy, total);
  };
  DrmClients clients(root, card);
  link("proc/self", "10");
  open("10", "5", 1, cycles(0, 70000));
  clients.find();
  clients.read(0);
  open("10", "5", 1, cycles(600, 71000));
  open("20", "5", 2, cycles(300, 71000));
  clients.find();
  EXPECT_EQ(clients.read(1).value_or(DrmClients::Others()).percent, 30);
}

TEST_F(Host, TakesTheTightestCgroupAndLeavesOutItsCache) {
  write("proc",
        {{"meminfo", "MemTotal: 9 kB\nMemAvailable:    8 kB"}, {"self/cgroup", "0::/job/step"}});
  write("sys/fs/cgroup/job", {{"memory.max", "max"}, {"step/memory.max", "9000"}});
  EXPECT_EQ(availableHostMemory(root).bytes, 8192);
  EXPECT_FALSE(availableHostMemory(root).isCgroups);
  write("sys/fs/cgroup/job",
        {{"memory.max", "5000"},
         {"memory.current", "4000"},
         {"memory.stat", "anon 1000\nshmem 500\ninactive_file 2000\nactive_file 500"}});
  EXPECT_EQ(availableHostMemory(root).bytes, 3500);
  EXPECT_TRUE(availableHostMemory(root).isCgroups);
}

TEST_F(Host, FindsTheLimitOfAContainerUnderCgroupVersion1) {
  write("proc", {{"self/cgroup", "5:cpu,cpuacct:/docker/a\n4:memory:/docker/a\n0::/"}});
  write("sys/fs/cgroup/memory", {{"memory.limit_in_bytes", "5000"},
                                 {"memory.usage_in_bytes", "3000"},
                                 {"memory.stat", "inactive_file 1\ntotal_inactive_file 1000"}});
  EXPECT_EQ(availableHostMemory(root).bytes, 3000);
}

TEST(KernelUsage, KnowsEachDriversNames) {
  for (const auto& [registers, spills] : {std::pair("VGPRs", "Spilled VGPRs"),
                                          {"Max live registers", "Spill Count"},
                                          {"Number of GPRs", "Spills to memory"}}) {
    KernelUsage usage;
    usage.note(registers, 96);
    usage.note(spills, 7);
    for (const char* other : {"SGPRs", "Spilled SGPRs", "Spills to reg", "SLM Size"})
      usage.note(other, 1);
    EXPECT_EQ(usage.registers, 96);
    EXPECT_EQ(usage.spills, 7);
    EXPECT_EQ(usage.sharedBytes, std::nullopt);
  }
}

}  // namespace
}  // namespace pyro::gpu

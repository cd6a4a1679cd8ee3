// Who else uses a card, from the fdinfo that the kernel keeps for each open DRM file.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>

#include "base/files.hpp"

namespace pyro::gpu {

class DrmClients {
 public:
  DrmClients(Path root, std::string pciAddress)
      : root_(std::move(root)), pciAddress_(std::move(pciAddress)) {}

  // Goes through the open files of every process that this one may look into.
  void find();

  struct Others {
    int processes = 0;
    // It is unknown at the first reading, if the driver keeps no times, and beside a ROCm job.
    std::optional<int> percent;
  };
  // Their use is that since the newest reading that is a second old, or else since the first.
  // Nothing if the kernel does not even list this process.
  std::optional<Others> read(double nowSeconds);

 private:
  using Info = std::map<std::string, std::string>;
  struct Client {
    Path process;
    Path file;
    bool mayRunRocm = false;
  };
  struct Sample {
    double seconds = 0;
    // By engine, in its own unit: nanoseconds or cycles.
    std::map<std::string, double> clocks{};
    // By the client's id and the engine.
    std::map<std::pair<std::string, std::string>, double> busy{};

    void add(const std::string& id, const Info& info, bool isOwn);
    std::optional<int> percentSince(const Sample& before) const;
  };

  std::map<std::string, Client> clientsOf(const Path& process) const;

  Path root_;
  std::string pciAddress_;
  // By id, since several files may share one client.
  std::map<std::string, Client> own_;
  std::map<std::string, Client> others_;
  std::set<std::string> rocmJobs_;
  std::deque<Sample> samples_;
};

}  // namespace pyro::gpu

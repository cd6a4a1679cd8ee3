#include "base/error.hpp"
#include "base/ledger.hpp"
#include "base/scope_exit.hpp"
#include "base/text.hpp"
#include "capture/spool.hpp"
#include "capture/trace.hpp"
#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "lift/lifter.hpp"
#include "record/statistics.hpp"

namespace pyro::cli {
namespace {

constexpr int defaultLimitMib = 2048;

// What became of the kernels that were to be lifted, by their places in the log.
using Lifts = std::map<size_t, lift::Replay>;

Path workloadPath(const std::string& name) {
  return Path("workloads") / safeFileName(name);
}

Table kernelsTable(const capture::Log& log, const Lifts& lifts) {
  Table table{{"kernel", "calls", "total_ms", "median_ms", "percent", "workload", "check",
               "replay_ms", "reason"}};
  for (const size_t place : log.byTime()) {
    const capture::Kernel& kernel = log.kernels[place];
    Json row = JsonObject{{"kernel", kernel.name}, {"calls", kernel.calls}};
    if (!kernel.timesMs.empty())
      row.update(JsonObject{{"total_ms", kernel.totalMs},
                            {"median_ms", median(kernel.timesMs)},
                            {"percent", 100 * kernel.totalMs / log.totalMs()}});
    if (lifts.contains(place)) row["reason"] = lifts.at(place).reason;
    if (lifts.contains(place) && lifts.at(place).check != CheckVerdict::fail)
      row.update(JsonObject{{"workload", (workloadPath(kernel.name) / "scenario.json").string()},
                            {"check", nameOf(lifts.at(place).check)},
                            {"replay_ms", lifts.at(place).ms}});
    table.addRecord(row);
  }
  return table;
}

// The heaviest kernels and the lifted ones, with rounded numbers.
std::string summaryOf(const capture::Log& log, const Lifts& lifts) {
  constexpr size_t mostRows = 20;
  Table table{{"kernel", "calls", "total ms", "median ms", "share", "lifted", "replay ms"}};
  for (const size_t place : log.byTime()) {
    const capture::Kernel& kernel = log.kernels[place];
    if (table.rows.size() >= mostRows && !lifts.contains(place)) continue;
    JsonArray& row =
        table.rows.emplace_back(JsonArray{kernel.name, kernel.calls, {}, {}, {}, {}, {}});
    if (!kernel.timesMs.empty()) {
      row[2] = rounded(kernel.totalMs);
      row[3] = rounded(median(kernel.timesMs));
      row[4] = fmt::format("{:.1f}%", 100 * kernel.totalMs / log.totalMs());
    }
    if (!lifts.contains(place)) continue;
    const lift::Replay& replay = lifts.at(place);
    row[5] = replay.check == CheckVerdict::fail ? "no" : nameOf(replay.check);
    row[6] = rounded(replay.ms);
  }
  table.dropEmptyColumns();
  const size_t others = log.kernels.size() - table.rows.size();
  return fmt::format("{} of {} took {} ms on {}\n{}{}", counted(log.calls.size(), "call"),
                     counted(log.kernels.size(), "kernel"), rounded(log.totalMs()),
                     log.devices[log.calls.front().device].name, table.text(),
                     others > 0 ? fmt::format("and {} more\n", others) : "");
}

void warnOfFault(const std::string& name, const lift::Replay& replay) {
  if (replay.check != CheckVerdict::pass)
    warn(fmt::format("{} is {}: {}", name,
                     replay.check == CheckVerdict::fail ? "not lifted" : "unchecked",
                     replay.reason));
}

// The program has the standard output, so all that this prints goes to the error stream.
class CaptureCommand : public Command {
 public:
  Manual manual() const override {
    return {"capture", "Time the kernels of any Vulkan program, and lift them out as workloads",
            "  pyrobench capture --out shot -- ./game --benchmark\n"
            "  pyrobench run shot/workloads/blur/scenario.json\n"
            "  pyrobench capture --top 0 -- ./game                 only the times\n"
            "  pyrobench capture --filter '^cull' --frame 6 --skip 5000 -- ./game"};
  }

  void declare(Arguments& arguments) override {
    arguments.texts({"COMMAND", "", "After --, the program and its arguments", true}, words_);
    arguments.text({"--out", "DIR", "Default: a new folder under results/"}, out_);
    arguments.flag("--force", force_, "Replace the capture in --out");
    arguments.text({"--filter", "REGEX", "Lift the kernels in whose names it is found"}, filter_);
    arguments.integer(
        {"--top", "N", "Lift the N heaviest; with 0, only time. Default: all that matter"}, top_, 0,
        10'000);
    arguments.integer({"--frame", "N",
                       "Lift N consecutive dispatches as one workload, from the first of --filter"},
                      frame_, 1, 200);
    arguments.integer({"--skip", "N", "Copy no data until N dispatches have been submitted"}, skip_,
                      0, std::numeric_limits<int>::max());
    arguments.integer({"--limit", "MIB", "The most data to copy. Default: 2048"}, limitMib_, 1,
                      1 << 20);
    arguments.text({"--device", "INDEX|NAME|UUID|PCI", "For the replays. Default: the program's"},
                   options_.selector);
    arguments.flag("--validate", options_.validate, "Replay under Khronos validation");
    arguments.number({"--hang-timeout", "SECONDS", "When a replay counts as hung"},
                     options_.hangSeconds, 0.1, 1e6);
  }

  ExitCode run() override {
    // The parser would take a word such as [a,b] for a list.
    const auto dashes = std::ranges::find(commandLine, "--");
    if (dashes == commandLine.end() || dashes + 1 == commandLine.end())
      throw InputError("put -- before the program, as in: pyrobench capture -- ./game --fast");
    words_.assign(dashes + 1, commandLine.end());
    parseFilter(filter_);
    if (top_ && frame_)
      throw InputError("--top lifts single kernels and --frame a frame; give one");
    folder_ = out_.empty() ? newResultsFolder("capture") : Path(out_);
    refuseToOverwrite();
    const capture::Spool spool(
        {top_ == 0 ? 0 : static_cast<uint64_t>(limitMib_.value_or(defaultLimitMib)) << 20U, filter_,
         static_cast<uint64_t>(skip_.value_or(0)), static_cast<uint64_t>(frame_.value_or(0))});
    const bool isNew = !pathExists(folder_);
    const FolderLock lock(folder_);
    const ScopeExit tidy([&] {
      std::error_code notEmpty;
      if (isNew) std::filesystem::remove(folder_, notEmpty);
    });
    const auto [code, signal] = runInForeground(words_, spool.environmentWith({}));
    if (!signal.empty()) warn(fmt::format("{} was ended by a signal: {}", words_.front(), signal));
    const capture::Log log = spool.read();
    if (log.calls.empty()) {
      warn(fmt::format("nothing was captured: {} {}", words_.front(), capture::whyEmpty(log)));
      return code == 0 ? couldNotRun : static_cast<ExitCode>(code);
    }
    keep(log, spool.dataPath());
    return static_cast<ExitCode>(code);
  }

 private:
  Ledger ledger() const { return {folder_, "capture"}; }

  void refuseToOverwrite() const {
    const Ledger files = ledger();
    for (const char* name : {"kernels.csv", "trace.json"}) files.refuseIfForeign(folder_ / name);
    if (!force_ && std::ranges::any_of(files.files(), pathExists))
      throw InputError("{} already holds a capture; give --force to replace it", folder_.string());
    if (!files.isOnDisk() && pathExists(folder_ / "workloads"))
      throw InputError("{}", describeForeignFile(folder_ / "workloads"));
  }

  void keep(const capture::Log& log, const Path& data) const {
    Ledger files = ledger();
    files.removeAll();
    const WriteWatch recording = files.record();
    Lifts lifts;
    // The times are kept even if the lifting is interrupted.
    const auto writeTable = [&] {
      writeFile(folder_ / "kernels.csv", kernelsTable(log, lifts).csv());
    };
    writeTable();
    writeFile(folder_ / "trace.json", capture::traceOf(log));

    ConsoleProgress progress;
    const lift::Lifter lifter(log, data, options_, progress);
    const std::vector<size_t> chosen =
        frame_ ? std::vector<size_t>() : lift::chooseKernels(log, filter_, top_);
    for (const size_t kernel : chosen) {
      const std::string& name = log.kernels[kernel].name;
      progress.update(static_cast<double>(lifts.size()) / static_cast<double>(chosen.size()),
                      "lifting " + name);
      lifts[kernel] = lifter.liftKernel(kernel, folder_ / workloadPath(name));
      writeTable();
    }
    progress.erase();
    printToErrorStream(summaryOf(log, lifts));
    for (const size_t kernel : chosen) warnOfFault(log.kernels[kernel].name, lifts.at(kernel));
    if (frame_) keepFrame(log, lifter);
    warnOfGaps(log, chosen.empty() && !frame_ && top_ != 0);
    printToErrorStream(fmt::format("Capture: {}{}\n", folder_.string(),
                                   pathExists(folder_ / "workloads")
                                       ? ". Its workloads hold the program's shaders and data."
                                       : ""));
  }

  void keepFrame(const capture::Log& log, const lift::Lifter& lifter) const {
    const Path folder = folder_ / workloadPath("frame");
    const lift::Replay replay = lifter.liftFrame(folder);
    warnOfFault("the frame", replay);
    if (replay.check == CheckVerdict::fail) return;
    printToErrorStream(
        fmt::format("The frame, from {} on, replays in {} ms with the check {}: {}\n",
                    log.kernels[log.snapshots.front().kernel].name, rounded(replay.ms),
                    nameOf(replay.check), (folder / "scenario.json").string()));
    if (std::ssize(log.snapshots) < frame_)
      warn(fmt::format("the frame has only {}, since the program recorded no more",
                       log.snapshots.size() == 1
                           ? "1 dispatch"
                           : fmt::format("{} dispatches", log.snapshots.size())));
  }

  void warnOfGaps(const capture::Log& log, bool nothingMatches) const {
    if (nothingMatches) warn(fmt::format("--filter {} matches no kernel's name", filter_));
    if (const size_t untimed = log.untimedCalls(); untimed > 0)
      warn(fmt::format("{} could not be timed, and only count as calls", counted(untimed, "call")));
    if (log.calls.size() > capture::mostTracedCalls)
      warn(fmt::format("the trace has only the first {} calls", capture::mostTracedCalls));
  }

  std::vector<std::string> words_;
  std::string out_;
  std::string filter_;
  std::optional<int> top_;
  std::optional<int> frame_;
  std::optional<int> skip_;
  std::optional<int> limitMib_;
  bool force_ = false;
  gpu::DeviceOptions options_;
  Path folder_;
};

}  // namespace

std::unique_ptr<Command> makeCapture() {
  return std::make_unique<CaptureCommand>();
}

}  // namespace pyro::cli

#include "base/error.hpp"
#include "base/ledger.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/run_job.hpp"
#include "explain/explainer.hpp"
#include "explain/tables.hpp"
#include "report/page.hpp"

namespace pyro::cli {
namespace {

constexpr const char* explanationFile = "explain.json";

class ExplainCommand : public Command {
 public:
  Manual manual() const override {
    return {
        "explain",
        "Say what bounds each pass and which lines cost most, and find races and stray accesses",
        "  pyrobench explain blur.json --out explained\n"
        "  pyrobench explain blur.json --lanes 32 --against explained --out edited\n"
        "  pyrobench explain article --grid 256 --filter /tuned/ --out explained"};
  }

  void declare(Arguments& arguments) override {
    scenario_.declare(arguments, true);
    arguments.text(
        {"--out", "DIR", "Gets lines.csv, bounds.csv, faults.csv and explain.html", true}, out_);
    arguments.integer(
        {"--lanes", "N", "The threads that act together. Default: the device's subgroup"}, lanes_,
        1, 128);
    arguments.text({"--against", "DIR", "An earlier --out, to show which counts have changed"},
                   against_);
    arguments.flag("--force", force_, "Replace the explanation in --out");
    declareJson(arguments, json_);
    device_.declare(arguments);
  }

  ExitCode run() override {
    const RunHeader plan{.filter = scenario_.filter, .scenario = scenario_.load()};
    if (plan.scenario.workload->runsPrograms)
      throw InputError(
          "{} runs a program; lift its kernels with `pyrobench capture`, and explain those",
          scenario_.source);
    const std::vector<Case> cases = filterCases(expandCases(plan.scenario), plan.filter);
    const Json earlier = against_.empty() ? Json() : readEarlier();
    device_.shaders.keepLines();
    loadShadersOfPlan(plan, device_);
    const gpu::DeviceInfo device = device_.findDevice();

    const FolderLock lock(out_);
    Ledger files(out_, "explanation");
    for (const char* name :
         {"lines.csv", "bounds.csv", "faults.csv", "explain.html", explanationFile})
      files.refuseIfForeign(Path(out_) / name);
    if (pathExists(Path(out_) / explanationFile) && !force_)
      throw InputError("{} already holds an explanation; give --force to replace it", out_);
    if (device.isSoftware())
      warn(
          "this is a software device: the counts hold for any card with so many --lanes, but the "
          "times and the bounds are the CPU's");
    ConsoleProgress progress;
    JsonArray results = explain::explainCases({plan.scenario, device_.profileFor(device), lanes_},
                                              cases, device_.options, device, progress);
    progress.erase();

    const Json sources = takeSourcesOf(results);
    const Json explanation = JsonObject{{"format", 1},
                                        {"scenario", plan.scenario.name},
                                        {"device", device.name},
                                        {"cases", results},
                                        {"sources", sources}};
    files.removeAll();
    const WriteWatch recording = files.record();
    write(explanation, earlier);
    printResults(results, earlier);
    const auto any = [&](const auto& test) { return std::ranges::any_of(results, test); };
    if (!explain::faultsTable(results).rows.empty()) return checkFailed;
    const bool ranAny = any([](const Json& each) { return each["status"] == "ok"; });
    return ranAny && !any([](const Json& each) { return each["status"] == "failed"; })
               ? success
               : couldNotRun;
  }

 private:
  Json readEarlier() const {
    const Path file = Path(against_) / explanationFile;
    if (!pathExists(file))
      throw InputError("--against {}: it has no {}; give the --out of an earlier `explain`",
                       against_, explanationFile);
    const std::string name = file.string();
    Json earlier = parseJson(readFile(file), name);
    const Node node(earlier, name);
    if (node.member("format").value() != 1) node.member("format").refuse("1");
    for (const Json& each : node.member("cases").array())
      codec::text().decode(Node(each, name).member("case"));
    return earlier;
  }

  // The text of each file that the results name. It comes from a module, or from what was compiled.
  Json takeSourcesOf(JsonArray& results) const {
    Json sources = Json::object();
    for (Json& subject : results) {
      for (const auto& [file, text] : memberOf(subject, "listings").items()) sources[file] = text;
      subject.erase("listings");
      for (const Json& line : memberOf(subject, "lines")) {
        const auto file = line["file"].get<std::string>();
        if (const auto text = sources.contains(file) ? std::nullopt : device_.shaders.textOf(file))
          sources[file] = *text;
      }
    }
    return sources;
  }

  void write(const Json& explanation, const Json& earlier) const {
    const Path folder = out_;
    const auto& cases = explanation["cases"].get_ref<const JsonArray&>();
    writeFile(folder / "lines.csv", explain::linesTable(cases).csv());
    writeFile(folder / "bounds.csv", explain::boundsTable(cases).csv());
    writeFile(folder / "faults.csv", explain::faultsTable(cases).csv());
    // The lines of a module without a source are those of its disassembly.
    for (const auto& [name, text] : explanation["sources"].items()) {
      if (name.ends_with(".spvasm") || name.ends_with(".spv.comp"))
        writeFile(folder / "listings" / Path(name).filename(), text.get<std::string>());
    }
    const std::string title =
        fmt::format("Why {} takes its time on {}", explanation["scenario"].get<std::string>(),
                    explanation["device"].get<std::string>());
    writeFile(folder / "explain.html",
              htmlPage(title,
                       JsonObject{
                           {"explanation", JsonObject{{"now", explanation}, {"earlier", earlier}}}},
                       Json::object()));
    writeFile(folder / explanationFile, oneLine(explanation));
  }

  void printResults(const JsonArray& results, const Json& earlier) const {
    for (const Json& subject : results) {
      if (subject["status"] != "ok")
        warn(fmt::format("{} {}: {}", textOf(subject, "case"), textOf(subject, "status"),
                         textOf(subject, "reason")));
    }
    if (json_)
      return print(indented(JsonObject{{"folder", out_},
                                       {"passes", explain::boundsTable(results).records()},
                                       {"faults", explain::faultsTable(results).records()}}));
    for (const Json& subject : results) {
      if (subject["status"] != "ok") continue;
      print(fmt::format("{}\n{}\n", textOf(subject, "case"), explain::passesTable(subject).text()));
      for (const Json& pass : subject["passes"])
        printLine(fmt::format("{}: {}", textOf(pass, "pass"), textOf(pass, "verdict")));
      for (const Json& gap : subject["gaps"]) printLine("Not covered: " + gap.get<std::string>());
      for (const Json& fault : subject["faults"])
        printLine(fmt::format("FAULT in {}: {}:{} {}", textOf(fault, "pass"), textOf(fault, "file"),
                              oneLine(fault["line"]), textOf(fault, "detail")));
      if (!against_.empty()) print(describeChanges(memberOf(earlier, "cases"), subject));
      print("\n");
    }
    printLine("Page: " + (Path(out_) / "explain.html").string());
  }

  std::string describeChanges(const Json& earlier, const Json& subject) const {
    const auto before = std::find_if(earlier.begin(), earlier.end(), [&](const Json& each) {
      return each["case"] == subject["case"] && each.contains("passes");
    });
    if (before == earlier.end())
      return fmt::format("{} has no result for this case. The page can compare it with another.\n",
                         against_);
    const Json& lanes = memberOf(memberOf(*before, "ceilings"), "lanes");
    const std::string since =
        lanes == subject["ceilings"]["lanes"]
            ? against_
            : fmt::format("{}, which is for {} lanes", against_, oneLine(lanes));
    const Table changes = explain::changesTable(*before, subject);
    return changes.rows.empty() ? fmt::format("No count has changed since {}.\n", since)
                                : fmt::format("\nSince {}\n{}", since, changes.text());
  }

  static std::string textOf(const Json& record, const char* name) {
    return record[name].get<std::string>();
  }

  ScenarioFlags scenario_;
  DeviceFlags device_;
  std::string out_;
  std::string against_;
  std::optional<int> lanes_;
  bool force_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> makeExplain() {
  return std::make_unique<ExplainCommand>();
}

}  // namespace pyro::cli

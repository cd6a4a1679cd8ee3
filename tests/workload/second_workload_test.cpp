// A workload that is no fluid, and of which the harness has never heard.

#include "analysis/compare.hpp"
#include "record/folder.hpp"
#include "report/exports.hpp"
#include "report/tables.hpp"
#include "support.hpp"

namespace pyro {
namespace {

class Sorting : public WorkloadInfo {
 public:
  Sorting() {
    settings = {optionOf("radix", codec::integer(0, 16))};
    timers = {{"frame", "All of it."}, {"scatter", "Moving the keys."}};
    metrics = {{"inversions", "pairs", Metric::Better::lower, "Keys out of order.", "inversions"}};
    summaryColumns = {"case", "speedup"};
    takesGrids = true;
  }
};

// By way of its folder.
pyro::Run sortingRun(const Path& folder, double scatterMs, double inversions) {
  const FindWorkload find = [](const Json&) { return std::make_shared<Sorting>(); };
  const Json document = parseJson(R"({"name": "s", "grids": [8], "matrix": {"radix": [4]},
      "claims": [{"text": "sorted", "metric": "inversions", "of": "radix4", "at_most": 10}]})",
                                  "s");
  const pyro::Run run = startRun(folder, {.id = newRunId(),
                                          .caseNames = {"s/radix4/8x8x8"},
                                          .scenario = readScenario(Node(document, "s"), find)});
  writeHeader(run);
  std::vector<Entry> entries{{"s/radix4/8x8x8", Capture{.metrics = {{"inversions", inversions}}}}};
  for (int number = 1; number <= 5; ++number)
    entries.push_back(
        {.caseName = "s/radix4/8x8x8",
         .round = Round{.number = number, .frames = {{"frame", {100}}, {"scatter", {scatterMs}}}}});
  std::string journal;
  for (const Entry& entry : entries)
    journal += oneLine(entryCodec(run.workload()).write(entry)) + "\n";
  writeFile(journalPath(folder), journal);
  return loadFinishedRun(folder, find);
}

TEST(SecondWorkload, OneDeclarationReachesJournalTablesClaimsGateAndReport) {
  const Path folder = Path(testing::TempDir()) / ("pyrobench-" + newRunId());
  const pyro::Run run = sortingRun(folder, 1, 5);
  EXPECT_EQ(summaryTable(run).csv(),
            "case,speedup,radix,frame_ms,frame_ms_low,frame_ms_high,scatter_ms,scatter_ms_low,"
            "scatter_ms_high,inversions\r\n"
            "s/radix4/8x8x8,1,4,100,100,100,1,1,1,5\r\n");
  EXPECT_EQ(testClaims(run).front().verdict, ClaimVerdict::holds);
  writeReports(run);
  EXPECT_THAT(readFile(folder / "report.html"), HasSubstr(R"("stages":["scatter"])"));

  const auto reasonsAgainst = [&](const pyro::Run& fresh) {
    return compareRuns({run}, fresh, {}).cases.front().reasons;
  };
  EXPECT_THAT(reasonsAgainst(sortingRun(folder, 1, 5)), testing::IsEmpty());
  EXPECT_THAT(reasonsAgainst(sortingRun(folder, 1, 6)), ElementsAre("inversions is worse: 5 -> 6"));
  EXPECT_THAT(reasonsAgainst(sortingRun(folder, 1.5, 5)), ElementsAre(HasSubstr("scatter +50.0%")));
  removeFolder(folder);
}

}  // namespace

}  // namespace pyro

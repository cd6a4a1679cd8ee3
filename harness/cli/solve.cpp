#include "explosion/cases/solve.hpp"

#include <cmath>

#include "base/error.hpp"
#include "base/npy.hpp"
#include "base/table.hpp"
#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/workloads.hpp"
#include "explosion/scene/codecs.hpp"
#include "scenario/overrides.hpp"

namespace pyro::cli {
namespace {

constexpr int timedRuns = 9;

// Float32 as the device computed it, unless the values are too large or too small for that.
void writePressure(const Path& path, const Volume<double>& pressure) {
  double largest = 0;
  for (const double value : pressure.values) largest = std::max(largest, std::abs(value));
  if (largest > 1e37 || (largest > 0 && largest < 1e-30)) {
    writeNpy(path, npyShape(pressure.grid), pressure.values);
  } else {
    writeNpy(path, npyShape(pressure.grid), pressure.as<float>().values);
  }
}

class SolveCommand : public Command {
 public:
  Manual manual() const override {
    return {"solve", "Time one pressure solve on your own right-hand side, from a zero guess",
            "  pyrobench solve rhs.npy --out p.npy --set tolerance=1e-3\n"
            "  pyrobench solve rhs.npy --out p.npy --walls all --set solver=sor --set sweeps=200 "
            "--json\n"
            "  pyrobench solve rhs.npy --out p.npy --solid mask.npy --set solver=mgpcg --set "
            "tolerance=1e-3"};
  }

  void declare(Arguments& arguments) override {
    arguments.text({"RHS", "", "A .npy file of floats, indexed [z, y, x]", true}, rhs_);
    arguments.text({"--out", "FILE", "The .npy file to write the pressure to", true}, out_);
    arguments.texts({"--set", "KEY=VALUE", "A variant setting"}, assignments_);
    arguments.text({"--walls", "FACES", "Closed faces, such as y-,x+, or all or none. Default: y-"},
                   walls_);
    arguments.text({"--solid", "FILE", "A .npy mask of the same shape; not zero in solid cells"},
                   solid_);
    declareJson(arguments, json_);
    device_.declare(arguments);
  }

  ExitCode run() override {
    const Json typed = parseSettings(assignments_, *findWorkload({}));
    const explosion::Settings settings = explosion::settingsCodec().decode(Node(typed, "--set"));
    if (settings.shaders || !settings.use.empty())
      throw InputError(
          "--set: `shaders` and `use` are for the variants of a scenario; give --shaders");
    if (const auto clash = settings.whyUnsupported()) throw InputError("--set: {}", *clash);
    explosion::Problem problem = readProblem();
    const Grid grid = problem.rhs.grid;
    const gpu::DeviceInfo chosen = device_.choose();
    warnIfSoftware(chosen);
    const Tunings tunings = tuningsFor(device_.profileFor(chosen), settings.precision, grid);
    gpu::Device device(device_.options);
    const explosion::Solution solution =
        explosion::solveProblem(device, std::move(problem), settings, timedRuns, tunings);

    const auto isFinite = [](double value) { return std::isfinite(value); };
    const bool finite =
        std::isfinite(solution.residual) && std::ranges::all_of(solution.pressure.values, isFinite);
    const bool converged =
        finite && (solution.result.stop == Stop::converged || solution.residual == 0);
    const bool missed = !converged && solution.result.stop != Stop::fixed;
    if (finite) writePressure(out_, solution.pressure);
    const Table table{
        {"iterations", "residual", "converged", "ms", "stop", "solver", "grid", "device"},
        {{solution.result.iterations, solution.residual, converged, solution.ms,
          nameOf(solution.result.stop), nameOf(settings.solver), gridName(grid),
          device.info().name}}};
    print(json_ ? indented(table.records().front()) : table.sideways().text());

    if (!finite) {
      warn("the pressure overflowed its number format, so nothing was written");
    } else if (missed) {
      warn(fmt::format(
          "the solve did not converge: it {} at a residual of {:.2g}{}",
          solution.result.stop == Stop::stalled ? "stalled" : "was capped by max_iterations",
          solution.residual,
          settings.tolerance ? fmt::format(", above the tolerance of {}", *settings.tolerance)
                             : ""));
    }
    return finite && !missed ? success : checkFailed;
  }

 private:
  explosion::Problem readProblem() const {
    if (isSameFile(out_, rhs_) || isSameFile(out_, solid_)) {
      throw InputError("--out {}: this is one of the input files, which would be lost", out_);
    }
    if (isFolder(out_)) throw InputError("--out {}: this is a folder; name the .npy file", out_);
    if (Path(out_).extension() != ".npy" && std::filesystem::is_regular_file(out_)) {
      throw InputError("--out {}: this file exists and is no .npy file, so it is left alone", out_);
    }
    explosion::Problem problem{.walls = explosion::parseWalls(walls_)};
    problem.rhs = readNpyVolume(rhs_);
    if (solid_.empty()) return problem;
    const Mask& mask = problem.solid.emplace(readNpyMask(solid_));
    if (const Grid grid = problem.rhs.grid; mask.grid != grid) {
      throw InputError("{}: found the shape ({}, {}, {}); expected ({}, {}, {}), that of {}",
                       solid_, mask.grid.z, mask.grid.y, mask.grid.x, grid.z, grid.y, grid.x, rhs_);
    }
    if (std::ranges::count(mask.values, 0) == 0)
      throw InputError("{}: the solid fills the whole grid, and leaves no fluid", solid_);
    return problem;
  }

  DeviceFlags device_;
  std::string rhs_;
  std::string out_;
  std::string walls_ = "y-";
  std::string solid_;
  std::vector<std::string> assignments_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> makeSolve() {
  return std::make_unique<SolveCommand>();
}

}  // namespace pyro::cli

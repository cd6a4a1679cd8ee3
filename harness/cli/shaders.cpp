#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"

namespace pyro::cli {
namespace {

class ShadersCommand : public Command {
 public:
  Manual manual() const override {
    return {"shaders", "Write the built-in GLSL, to edit and time. Needs no GPU",
            "  pyrobench shaders --out mine\n"
            "  pyrobench run fire --shaders mine              after an edit\n"
            "  pyrobench run fire --set shaders=none,mine     the edit beside the original"};
  }

  void declare(Arguments& arguments) override {
    arguments.text({"--out", "DIR", "The folder to write them to", true}, out_);
    arguments.flag("--force", force_, "Replace files that were edited there");
  }

  ExitCode run() override {
    std::vector<EmbeddedFile> files(embeddedSources().begin(), embeddedSources().end());
    // The axes are the program's, so an edit of their file would change nothing.
    std::erase_if(files, [](const EmbeddedFile& file) { return file.name == "axes.json"; });
    if (pathExists(out_) && !isFolder(out_))
      throw InputError("--out {}: this is a file; a folder is needed", out_);
    for (const auto& [name, bytes] : files) {
      const Path path = Path(out_) / name;
      if (!force_ && pathExists(path) && readFile(path) != bytes)
        throw InputError(
            "{} differs from the built-in file, and would be overwritten; choose another folder, "
            "or give --force",
            path.string());
    }
    for (const auto& [name, bytes] : files) writeFile(Path(out_) / name, bytes);
    printLine(fmt::format("{} in {}. Edit one, and give the folder to --shaders.",
                          counted(files.size(), "file"), out_));
    return success;
  }

 private:
  std::string out_;
  bool force_ = false;
};

}  // namespace

std::unique_ptr<Command> makeShaders() {
  return std::make_unique<ShadersCommand>();
}

}  // namespace pyro::cli

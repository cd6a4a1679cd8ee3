#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "scenario/document.hpp"

namespace pyro::cli {
namespace {

struct CommandHelp {
  Command::Manual manual;
  std::vector<Arguments::Help> positionals{};
  std::vector<Arguments::Help> flags{};

  bool takesScenarios() const {
    return std::ranges::any_of(positionals, [](const Arguments::Help& each) {
      return std::string_view(each.name) == "SCENARIO";
    });
  }
};

std::vector<CommandHelp> helpOnCommands() {
  std::vector<CommandHelp> all;
  for (const std::unique_ptr<Command>& command : makeCommands()) {
    if (!command->manual().summary) continue;
    CommandHelp& help = all.emplace_back(CommandHelp{command->manual()});
    for (const Arguments::Help& each : argumentsOf(*command))
      (each.name[0] == '-' ? help.flags : help.positionals).push_back(each);
  }
  return all;
}

bool takesValue(const Arguments::Help& flag) {
  return flag.value[0] != '\0';
}

bool takesPath(const Arguments::Help& flag) {
  const std::string_view value = flag.value;
  return value.find("DIR") != std::string_view::npos ||
         value.find("FILE") != std::string_view::npos || value.ends_with(".npy");
}

// As a line of a man page. A dot or an apostrophe at its start would make it a request.
std::string roff(std::string_view text) {
  std::string escaped = replaceAll(replaceAll(std::string(text), "\\", "\\e"), "-", "\\-");
  return "\\&" + replaceAll(replaceAll(replaceAll(escaped, "'", "\\(aq"), "`", ""), "~", "\\(ti") +
         "\n";
}

std::string manPage() {
  std::string page = fmt::format(
      ".TH PYROBENCH 1 \"\" \"pyrobench {}\" \"User Commands\"\n"
      ".SH NAME\npyrobench \\- benchmark, check, tune and gate Vulkan compute shaders\n"
      ".SH SYNOPSIS\n.B pyrobench\n.I COMMAND\n.RI [ ARGUMENTS ]\n.SH DESCRIPTION\n{}.SH "
      "COMMANDS\n",
      programVersion(), roff(programSummary));
  for (const auto& [manual, positionals, flags] : helpOnCommands()) {
    page += fmt::format(".SS {}\n{}", manual.name, roff(std::string(manual.summary) + "."));
    for (const auto* list : {&positionals, &flags}) {
      for (const Arguments::Help& each : *list)
        page += ".TP\n.B " + roff(trimmed(fmt::format("{} {}", each.name, each.value))) +
                roff(each.text);
    }
    page += ".PP\n.EX\n";
    for (const std::string& line : split(manual.examples, '\n')) page += roff(line);
    page += ".EE\n";
  }
  page += ".SH EXIT STATUS\n";
  for (const auto& [code, meaning] : exitCodeMeanings)
    page += fmt::format(".TP\n.B {}\n{}", static_cast<int>(code), roff(meaning));
  return page + ".SH SEE ALSO\nThe whole manual starts at\n.IR share/doc/pyrobench/README.md .\n";
}

std::string bashCompletion() {
  std::string names;
  std::string branches;
  for (const CommandHelp& help : helpOnCommands()) {
    names += fmt::format("{} ", help.manual.name);
    std::string flags;
    for (const Arguments::Help& flag : help.flags) flags += fmt::format("{} ", flag.name);
    branches += fmt::format("    {}) flags='{}--help'{} ;;\n", help.manual.name, flags,
                            help.takesScenarios() ? " words=$scenarios" : "");
  }
  return fmt::format(R"sh(# shellcheck shell=bash
_pyrobench() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} flags='--help --version' words='' scenarios='{}'
  [ "$COMP_CWORD" -gt 1 ] || words='{}'
  [ "$COMP_CWORD" -eq 1 ] || case ${{COMP_WORDS[1]}} in
{}  esac
  [[ $word != -* ]] || words=$flags
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
  if [ "$COMP_CWORD" -gt 1 ] && [[ $word != -* ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t -O "${{#COMPREPLY[@]}}" COMPREPLY < <(compgen -f -- "$word")
  fi
}}
complete -o bashdefault -o default -F _pyrobench pyrobench
)sh",
                     join(embeddedScenarioNames(), " "), names, branches);
}

// Within single quotes, and within the brackets of an option's description.
std::string zshText(std::string text) {
  for (const char* special : {"[", "]", ":"})
    text = replaceAll(text, special, fmt::format("\\{}", special));
  return replaceAll(text, "'", "'\\''");
}

std::string zshCompletion() {
  std::string commands;
  std::string branches;
  for (const CommandHelp& help : helpOnCommands()) {
    commands += fmt::format("  '{}:{}'\n", help.manual.name, zshText(help.manual.summary));
    branches += fmt::format("  {}) _arguments -S \\\n", help.manual.name);
    for (const Arguments::Help& flag : help.flags) {
      const std::string value =
          fmt::format(":{}:{}", zshText(flag.value), takesPath(flag) ? "_files" : " ");
      branches += fmt::format("    '*{}[{}]{}' \\\n", flag.name, zshText(flag.text),
                              takesValue(flag) ? value : "");
    }
    branches += fmt::format("    '--help[Print the flags and examples]' '*: :{}' ;;\n",
                            help.takesScenarios() ? "{_files; compadd -a scenarios}" : "_files");
  }
  return fmt::format(R"sh(#compdef pyrobench
local -a scenarios=({}) subcommands=(
{})
if ((CURRENT == 2)); then
  _describe command subcommands
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)sh",
                     join(embeddedScenarioNames(), " "), commands, branches);
}

// What the build makes the man page and the completions with. It is no part of the interface.
class ManualCommand : public Command {
 public:
  Manual manual() const override { return {"manual", nullptr, ""}; }

  void declare(Arguments& arguments) override {
    arguments.text({"DIR", "", "Gets the three files", true}, out_);
  }

  ExitCode run() override {
    writeFile(Path(out_) / "pyrobench.1", manPage());
    writeFile(Path(out_) / "pyrobench.bash", bashCompletion());
    writeFile(Path(out_) / "_pyrobench", zshCompletion());
    return success;
  }

 private:
  std::string out_;
};

}  // namespace

std::unique_ptr<Command> makeManual() {
  return std::make_unique<ManualCommand>();
}

}  // namespace pyro::cli

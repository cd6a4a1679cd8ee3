#include "cli/command.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <charconv>

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"

namespace pyro::cli {
namespace {

// Stricter than CLI11, which reads 010 as 8 and takes nan for a number.
template <class T>
CLI::Option* addNumeric(CLI::App& app, const Arguments::Help& help, std::optional<T>& target,
                        T lowest, T highest) {
  const auto read = [=, &target](const std::string& typed) {
    const std::string_view digits = trimmed(typed);
    T value{};
    const auto [rest, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (error != std::errc() || rest != digits.end() || !(value >= lowest && value <= highest)) {
      throw InputError("{} {}: expected a {}number from {} to {}", help.name, typed,
                       std::is_integral_v<T> ? "whole " : "", lowest, highest);
    }
    target = value;
  };
  return app.add_option_function<std::string>(help.name, read);
}

}  // namespace

void Arguments::note(CLI::Option* option, const Help& help) {
  option->type_name(help.value)->required(help.required);
  help.text ? option->description(help.text) : option->group("");
  if (help.text) declared_.push_back(help);
}

void Arguments::flag(const char* name, bool& target, const char* text) {
  note(app_.add_flag(name, target), {name, "", text});
}

void Arguments::text(const Help& help, std::string& target) {
  // An unset shell variable must not quietly stand for the default.
  const auto read = [help, &target](const std::string& typed) {
    if (typed.empty()) throw InputError("{}: the value is empty", help.name);
    target = typed;
  };
  note(app_.add_option_function<std::string>(help.name, read), help);
}

void Arguments::texts(const Help& help, std::vector<std::string>& target) {
  CLI::Option* option = app_.add_option(help.name, target);
  note(option, help);
  if (help.name[0] == '-') option->allow_extra_args(false);
}

void Arguments::integer(const Help& help, std::optional<int>& target, int lowest, int highest) {
  note(addNumeric(app_, help, target, lowest, highest), help);
}

void Arguments::number(const Help& help, std::optional<double>& target, double lowest,
                       double highest) {
  note(addNumeric(app_, help, target, lowest, highest), help);
}

void Arguments::rest(std::vector<std::string>& target) {
  app_.allow_extras()->callback([app = &app_, &target] { target = app->remaining(); });
}

std::vector<Arguments::Help> argumentsOf(Command& command) {
  CLI::App unused;
  Arguments arguments(unused);
  command.declare(arguments);
  return arguments.declared();
}

Command* parseCommandLine(const std::vector<std::unique_ptr<Command>>& commands,
                          const std::vector<std::string>& words) {
  CLI::App app(programSummary, "pyrobench");
  const std::string version = fmt::format("pyrobench {} ({})", programVersion(), programCommit());
  app.set_version_flag("--version", version);
  std::string footer = "Exit codes:\n";
  for (const auto& [code, meaning] : exitCodeMeanings)
    footer += fmt::format("  {:<4}{}\n", static_cast<int>(code), meaning);
  app.footer(
      footer +
      "\nTo start, try `pyrobench scenario --from SHADER`, `pyrobench capture -- PROGRAM` or "
      "`pyrobench run`.\n`pyrobench COMMAND --help` has examples.");
  app.require_subcommand(0, 1);
  std::vector<std::string> names;
  for (const auto& command : commands) {
    const Command::Manual manual = command->manual();
    CLI::App* parser = app.add_subcommand(manual.name, manual.summary ? manual.summary : "");
    parser->group(manual.summary ? "Commands" : "")
        ->footer(std::string("Examples:\n") + manual.examples);
    Arguments arguments(*parser);
    command->declare(arguments);
    if (manual.summary) names.emplace_back(manual.name);
  }

  const auto chosen = std::ranges::find_if(commands, [&](const auto& command) {
    return words.size() > 1 && words[1] == command->manual().name;
  });
  if (chosen == commands.end() && (words.size() < 2 || !words[1].starts_with('-'))) {
    throw InputError("{}; the commands are {}. See `pyrobench --help`",
                     words.size() < 2 ? "no command given"
                                      : "unknown command " + words[1] + suggestion(words[1], names),
                     join(names));
  }
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend() - 1));
  } catch (const CLI::CallForVersion&) {
    print(version + "\n");
    return nullptr;
  } catch (const CLI::CallForHelp&) {
    print(app.help());
    return nullptr;
  } catch (const InputError&) {
    if (chosen != commands.end()) (*chosen)->removeOldVerdict();
    throw;
  } catch (const CLI::ParseError& error) {
    if (chosen != commands.end()) (*chosen)->removeOldVerdict();
    throw InputError("{}. See `pyrobench {}--help`", error.what(),
                     chosen == commands.end() ? "" : words[1] + " ");
  }
  if (chosen == commands.end()) throw InputError("the command comes first. See `pyrobench --help`");
  (*chosen)->commandLine = words;
  (*chosen)->removeOldVerdict();
  return chosen->get();
}

}  // namespace pyro::cli

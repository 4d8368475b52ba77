// Shapes CLI11's help, and reads the manual off its options. Only tacit.cc includes this, since
// CLI11 is slow to compile.
#pragma once

#include "base/text.h"
#include "cli/help/command_help.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

namespace tacit::cli {

/// Puts a command's summary, examples and exit statuses into its help.
inline void explain(CLI::App& command, const CommandHelp& help) {
  command.description(help.summary);
  command.footer(fmt::format("Examples:\n  {}\n\nExit status: {}\n",
                             base::join(help.examples, "\n  "), help.statuses));
}

/// CLI11 calls each value TEXT or UINT, which says nothing.
inline void name_values(CLI::App& app) {
  for (CLI::App* command : app.get_subcommands({})) {
    for (CLI::Option* option : command->get_options()) {
      const std::string type = option->get_type_name();
      if (type.starts_with("TEXT") || type.starts_with("UINT") || type.starts_with("FLOAT")) {
        const bool is_described = option->get_positional() || type.find(':') != std::string::npos;
        option->type_name(is_described ? "" : type.starts_with("UINT") ? "N" : "PATH");
      }
    }
  }
}

inline OptionHelp help_of(const CLI::Option& option) {
  OptionHelp help{.description = option.get_description(),
                  .is_required = option.get_required(),
                  .repeats = option.get_items_expected_max() > 2};
  for (const std::string& name : option.get_snames()) {
    help.names.push_back("-" + name);
  }
  for (const std::string& name : option.get_lnames()) {
    help.names.push_back("--" + name);
  }
  if (option.get_positional()) {
    help.names = {option.get_name()};
  }
  // The type is NAME, :FRACTION or :{a,b}.
  const std::string type = option.get_items_expected_max() == 0 ? "" : option.get_type_name();
  help.value = type.substr(type.find(':') + 1);
  if (help.value.starts_with('{')) {
    const std::string choices = help.value.substr(1, help.value.size() - 2);
    std::ranges::for_each(base::split(choices, ','),
                          [&](std::string_view each) { help.choices.emplace_back(each); });
    help.value = "CHOICE";
  }
  help.description +=
      option.get_default_str().empty() ? "" : " (default: " + option.get_default_str() + ")";
  return help;
}

inline Manual manual_of(const CLI::App& app) {
  std::vector<const CLI::App*> commands =
      app.get_subcommands([](const CLI::App* each) { return !each->get_group().empty(); });
  commands.insert(commands.begin(), &app);
  Manual manual;
  for (const CLI::App* command : commands) {
    CommandHelp& help = manual.emplace_back(help_for(command == &app ? "" : command->get_name()));
    for (const CLI::Option* option : command->get_options()) {
      help.options.push_back(help_of(*option));
    }
  }
  return manual;
}

/// Adds what follows `--` to the usage, and leaves out CLI11's marks after the name of a value.
class HelpFormatter : public CLI::Formatter {
  std::string make_option_opts(const CLI::Option* option) const override {
    std::string text = CLI::Formatter::make_option_opts(option);
    text = text.starts_with(" :") ? " " + text.substr(2) : text;
    return text.substr(0, text.find(" x 2"));
  }

  std::string make_usage(const CLI::App* app, std::string name) const override {
    const std::string rest = help_for(app->get_name()).after_dashes;
    return fmt::format("{}{}{}\n", base::trim(CLI::Formatter::make_usage(app, name)),
                       rest.empty() ? "" : " ", rest);
  }
};

} // namespace tacit::cli

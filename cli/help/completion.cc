#include "base/text.h"
#include "cli/help/manual.h"

#include <fmt/core.h>

#include <span>

namespace tacit::cli {

using namespace base;

namespace {

std::vector<std::string> command_names(const Manual& manual) {
  std::vector<std::string> names;
  for (const CommandHelp& command : manual) {
    if (!command.name.empty()) {
      names.push_back(command.name);
    }
  }
  return names;
}

/// A word of fish or zsh in single quotes. The help holds no backslashes.
std::string single_quoted(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) {
    quoted += c == '\'' ? "'\\''" : std::string(1, c);
  }
  return quoted + "'";
}

std::string for_bash(const Manual& manual) {
  std::string flags;
  std::string choices;
  for (const CommandHelp& command : manual) {
    std::vector<std::string> names;
    for (const OptionHelp& option : command.options) {
      for (const std::string& name :
           option.is_positional() ? std::vector<std::string>{command.name} : option.names) {
        if (!option.is_positional()) {
          names.push_back(name);
        }
        if (!option.choices.empty()) {
          choices += fmt::format("    {}:{}) words='{}' ;;\n", command.name, name,
                                 join(option.choices, " "));
        }
      }
    }
    flags += fmt::format("    {}:*:-*) words='{}' ;;\n", command.name, join(names, " "));
  }
  return fmt::format(R"(_tacit() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} command='' words='' i
  COMPREPLY=()
  for ((i = 1; i < COMP_CWORD; i++)); do
    if [[ ${{COMP_WORDS[i]}} == -- ]]; then
      ((i + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$word" | sort -u)
      return
    fi
    [[ -n $command || ${{COMP_WORDS[i]}} != [a-z]* ]] || command=${{COMP_WORDS[i]}}
  done
  case $command:$previous in
{}    :*) words='{}' ;;
  esac
  case $command:$previous:$word in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _tacit tacit
)",
                     choices, join(command_names(manual), " "), flags);
}

std::string zsh_arguments(const CommandHelp& command) {
  std::string text;
  for (const OptionHelp& option : command.options) {
    const std::string action =
        option.choices.empty() ? "_files" : "(" + join(option.choices, " ") + ")";
    const std::string value = option.value.empty() ? "" : ":" + option.value + ":" + action;
    for (const std::string& name : option.names) {
      text += " \\\n    " + single_quoted(option.is_positional()
                                              ? (option.repeats ? "*:" : ":") + name + ":" + action
                                              : name + "[" + option.description + "]" + value);
    }
  }
  return text;
}

std::string for_zsh(const Manual& manual) {
  std::string commands;
  std::string cases;
  for (const CommandHelp& command : std::span(manual).subspan(1)) {
    commands += "  " + single_quoted(command.name + ":" + command.summary) + "\n";
    cases += fmt::format("  {}) _arguments{} ;;\n", command.name, zsh_arguments(command));
  }
  return fmt::format(R"(#compdef tacit
local -a names=(
{})
local dashes=${{words[(i)--]}} named=${{words[(ib:2:)[a-z]*]}}
if ((dashes < CURRENT)); then
  shift $dashes words
  ((CURRENT -= dashes))
  _normal
  return
elif ((CURRENT <= named)); then
  _describe command names
  return
fi
shift $((named - 1)) words
((CURRENT -= named - 1))
case $words[1] in
{}esac
)",
                     commands, cases);
}

std::string for_fish(const Manual& manual) {
  std::string text = "complete -c tacit -n 'contains -- -- (commandline -opc)' "
                     "-a '(complete -C (commandline -cp | string replace -r \"^.*? -- \" \"\"))'\n";
  for (const CommandHelp& command : manual) {
    const std::string start =
        command.name.empty()
            ? "complete -c tacit"
            : fmt::format("complete -c tacit -n '__fish_seen_subcommand_from {}'", command.name);
    if (!command.name.empty()) {
      text += fmt::format(
          "complete -c tacit -f -n 'not __fish_seen_subcommand_from {}' -a {} -d {}\n",
          join(command_names(manual), " "), command.name, single_quoted(command.summary));
    }
    for (const OptionHelp& option : command.options) {
      std::string words =
          option.choices.empty() ? "" : " -x -a " + single_quoted(join(option.choices, " "));
      for (const std::string& name :
           option.is_positional() ? std::vector<std::string>() : option.names) {
        words += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      }
      if (!words.empty()) {
        text += fmt::format("{}{}{} -d {}\n", start, words, option.value.empty() ? "" : " -r",
                            single_quoted(option.description));
      }
    }
  }
  return text;
}

} // namespace

std::string print_completion(const Manual& manual, const std::string& shell) {
  return shell == "bash" ? for_bash(manual) : shell == "zsh" ? for_zsh(manual) : for_fish(manual);
}

} // namespace tacit::cli

#include "base/files.h"
#include "base/text.h"
#include "cli/help/compiler_help.h"
#include "cli/help/manual.h"

#include <fmt/core.h>

namespace tacit::cli {

using namespace base;
using namespace instrumenter;

namespace {

std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) {
    escaped += c == '-' ? "\\-" : c == '\\' ? "\\e" : c == '\'' ? "\\(aq" : std::string(1, c);
  }
  return escaped;
}

std::string entry(std::string_view term, std::string_view value, std::string_view description) {
  return fmt::format(".TP\n\\fB{}\\fR\\fI{}\\fR\n{}\n", roff(term), roff(value), roff(description));
}

std::string synopsis_of(const CommandHelp& command) {
  std::string text = command.name.empty() ? "[OPTIONS] COMMAND ..." : "[OPTIONS]";
  for (const OptionHelp& option : command.options) {
    const std::string word =
        option.is_positional() ? option.names[0] : option.names.back() + " " + option.value;
    if (option.is_required || option.is_positional()) {
      text += fmt::format(fmt::runtime(option.is_required ? " {}{}" : " [{}{}]"), word,
                          option.repeats ? "..." : "");
    }
  }
  return text + (command.after_dashes.empty() ? "" : " " + command.after_dashes);
}

std::string options_of(const CommandHelp& command) {
  std::string text = ".SH OPTIONS\n";
  for (const OptionHelp& option : command.options) {
    const std::string value = option.choices.empty() ? option.value : join(option.choices, "|");
    text += entry(join(option.names, ", "),
                  value.empty() || option.is_positional() ? "" : " " + value, option.description);
  }
  return text;
}

struct Page {
  std::string name;
  std::string summary;
  std::string synopsis;
  std::string body;
  std::vector<std::string> examples;

  void write(const std::filesystem::path& folder) const {
    replace_file(
        folder / (name + ".1"),
        fmt::format(".TH {0} 1 \"\" \"tacit {5}\" \"User Commands\"\n.SH NAME\n{0} \\- {1}\n"
                    ".SH SYNOPSIS\n{2}\n{3}.SH EXAMPLES\n.EX\n{4}\n.EE\n.SH SEE ALSO\n"
                    ".BR tacit (1),\n.BR tacit\\-cc (1),\n"
                    "and the manual in share/doc/tacit of the installation.\n",
                    roff(name), roff(summary), roff(synopsis), body, roff(join(examples, "\n")),
                    TACIT_VERSION));
  }
};

Page page_of(const CommandHelp& command, const Manual& manual) {
  const bool is_main = command.name.empty();
  Page page{is_main ? "tacit" : "tacit-" + command.name, command.summary,
            (is_main ? "tacit " : "tacit " + command.name + " ") + synopsis_of(command),
            is_main ? ".SH COMMANDS\n" : "", command.examples};
  for (const CommandHelp& each : manual) {
    if (is_main && !each.name.empty()) {
      page.body += entry("tacit-" + each.name + "(1)", "", each.summary);
    }
  }
  page.body += options_of(command) + ".SH EXIT STATUS\n" + roff(command.statuses) + "\n";
  return page;
}

Page compiler_page(const std::string& name) {
  Page page{name,
            std::string(compiler_summary),
            name + " [CLANG ARGUMENTS] [--tacit-NAME=VALUE...]",
            ".SH DESCRIPTION\n" + roff(compiler_description) + "\n.SH OPTIONS\n",
            {compiler_examples.begin(), compiler_examples.end()}};
  for (const auto& [setting, value, meaning] : compiler_flags()) {
    page.body += entry(fmt::format("{}{}=", flag_prefix, setting), value, meaning);
  }
  return page;
}

} // namespace

void write_man_pages(const Manual& manual, const std::string& folder) {
  std::filesystem::create_directories(folder);
  for (const CommandHelp& command : manual) {
    page_of(command, manual).write(folder);
  }
  compiler_page("tacit-cc").write(folder);
  compiler_page("tacit-c++").write(folder);
}

} // namespace tacit::cli

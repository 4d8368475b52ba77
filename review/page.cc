#include "review/page.h"

#include "base/files.h"
#include "base/json_text.h"

#include <fmt/format.h>

namespace tacit::review {

using namespace base;

std::string print_page(const std::filesystem::path& folder, const boost::json::value& model) {
  // With every < escaped, no text from the program can close the script element.
  std::string data;
  for (const char c : json_text(model)) {
    data += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  }
  std::string script;
  for (const char* name :
       {"widgets.js", "plots.js", "panels.js", "lines.js", "search.js", "choice.js", "source.js",
        "reports.js", "changes.js", "list.js", "saving.js", "deciding.js", "writing.js", "views.js",
        "keys.js", "app.js"}) {
    script += read_file(folder / name);
  }
  return fmt::format(fmt::runtime(read_file(folder / "page.html")),
                     fmt::arg("style", read_file(folder / "page.css")), fmt::arg("model", data),
                     fmt::arg("script", script));
}

} // namespace tacit::review

// SARIF 2.1.0, with all that GitHub's code scanning requires.
#pragma once

#include <string>
#include <vector>

namespace tacit::checker {

struct Sarif {
  struct Rule {
    std::string id;
    std::string description;
    std::string help;
  };
  struct Entry {
    std::string rule; ///< a notification has none
    std::string level;
    std::string text;
    std::string file;
    int line = 0;
    std::string identity; ///< the same for this result in later versions
  };

  std::vector<Rule> rules;
  std::vector<Entry> results;
  std::vector<Entry> notifications; ///< of the tool's own run; they raise no alerts
  std::string failure;              ///< why it could not do its work, if so
};

std::string print_sarif(const Sarif& log);

} // namespace tacit::checker

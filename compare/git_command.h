// Runs git itself, since only that knows partial clones, filters and every newer format.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace tacit::compare {

class Git {
public:
  using Words = std::vector<std::string>;
  struct Answer {
    bool succeeded;
    std::string output;
    std::string errors;
  };

  /// Runs in that folder, with those NAME=VALUE settings.
  explicit Git(std::filesystem::path folder, Words environment = {});
  /// A copy with one environment variable added or replaced.
  [[nodiscard]] Git with(std::string_view name, const std::string& value) const;
  /// A copy for the same repository, with another working tree.
  [[nodiscard]] Git working_in(const std::filesystem::path& tree) const;

  [[nodiscard]] Answer ask(Words words) const;
  /// Returns the output, and throws an Error if git fails.
  std::string run(const Words& words) const; // NOLINT(modernize-use-nodiscard)
  /// The output without its last line end; nothing if git fails.
  [[nodiscard]] std::optional<std::string> line(const Words& words) const;
  /// The output's parts between separators, without empty ones.
  [[nodiscard]] Words list(const Words& words, char separator = '\0') const;
  /// Where the repository keeps that file of its own, such as "objects" or "index".
  [[nodiscard]] std::filesystem::path path_of(const std::string& name) const;
  /// The id of the commit that has that name, if there is one.
  [[nodiscard]] std::optional<std::string> find_commit(const std::string& name) const;

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

private:
  std::filesystem::path folder_;
  Words environment_;
};

} // namespace tacit::compare

// Reads whatever the user names as a trace: a file of any known format, or a folder of them.
#pragma once

#include "trace/model/run.h"

#include <filesystem>

namespace tacit::trace {

inline constexpr std::string_view summary_magic = "\x89tacit-shard";

class Sources {
public:
  /// Finds the files, and reads their Daikon declarations.
  explicit Sources(const std::vector<std::string>& paths, bool takes_summaries = false);
  ~Sources();

  /// Whether the path is a folder, or is named as a trace is.
  static bool names_traces(const std::filesystem::path& path);

  [[nodiscard]] size_t size() const { return files_.size(); }
  [[nodiscard]] const std::filesystem::path& path(size_t index) const { return files_[index].path; }
  /// Summaries hold no runs to read, so they are set apart, and size() leaves them out.
  [[nodiscard]] const std::vector<std::filesystem::path>& summaries() const { return summaries_; }
  /// A message for each recording in the folders that was not finished.
  [[nodiscard]] const std::vector<std::string>& unfinished() const { return unfinished_; }

  /// What reading the files has shown that their user should know.
  [[nodiscard]] std::vector<std::string> remarks() const;

  void read(size_t index, const MakeConsumer& make_consumer) const;
  /// In parallel. If several files are bad, the error is always the first one's.
  void read_all(const MakeConsumer& make_consumer) const;

private:
  enum class Format : uint8_t { native, declarations, daikon, table, summary };
  struct File {
    std::filesystem::path path;
    Format format;
    bool is_stream = false;
    mutable bool was_read = false;
    mutable std::vector<std::string> remarks;
  };

  static std::optional<Format> format_by_name(const std::filesystem::path& path);
  static Format format_of(const std::filesystem::path& path);
  void add_file(const std::filesystem::path& path);
  void add_folder(const std::filesystem::path& folder);

  std::vector<File> files_;
  std::vector<std::filesystem::path> summaries_;
  std::vector<std::string> unfinished_;
  std::unique_ptr<class SharedDeclarations> declarations_;
};

} // namespace tacit::trace

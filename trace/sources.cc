#include "trace/sources.h"

#include "base/error.h"
#include "base/files.h"
#include "base/parallel.h"
#include "base/text.h"
#include "trace/csv/reader.h"
#include "trace/daikon/reader.h"
#include "trace/native/trace_file.h"
#include "trace/record/folder.h"

#include <algorithm>

#include <unistd.h>

namespace tacit::trace {

using namespace base;

namespace fs = std::filesystem;

namespace {

constexpr std::string_view standard_input = "/dev/stdin";

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_fifo(path, ignored);
}

} // namespace

std::optional<Sources::Format> Sources::format_by_name(const fs::path& path) {
  const bool is_wrapped = path.extension() == ".gz" || path.extension() == partial_extension;
  const std::string extension = (is_wrapped ? path.stem() : path).extension();
  if (is_one_of(extension, ".csv .tsv .CSV .TSV")) {
    return Format::table;
  }
  if (extension == ".summary") {
    return Format::summary;
  }
  if (extension == ".decls" || extension == ".dtrace") {
    return extension == ".decls" ? Format::declarations : Format::daikon;
  }
  return extension == trace_extension ? std::optional(Format::native) : std::nullopt;
}

bool Sources::names_traces(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored) || format_by_name(path);
}

Sources::Format Sources::format_of(const fs::path& path) {
  std::optional<Format> named = format_by_name(path);
  // As for Daikon, anything may follow these in a name.
  const std::string name = path.filename();
  if (!named && name.find(".decls") != std::string::npos) {
    named = Format::declarations;
  } else if (!named && (name.find(".dtrace") != std::string::npos || path == standard_input)) {
    named = Format::daikon;
  }
  if (is_stream(path)) {
    if (named == Format::native || named == Format::summary) {
      throw Error("{}: only Daikon's traces and tables can be read from a pipe", path.string());
    }
    return named.value_or(Format::daikon);
  }
  std::string head(trace_magic.size(), '\0');
  head.resize(read_bytes(open_for_reading(path), path, head.data(), head.size()));
  if (head.empty() && path.extension() != partial_extension) {
    throw Error("{}: byte 0: the file is empty", path.string());
  }
  if (trace_magic.starts_with(head)) {
    return Format::native;
  }
  if (head == summary_magic) {
    return Format::summary;
  }
  if (named == Format::table && head.starts_with("\x1F\x8B")) {
    throw Error("{}: byte 0: the table is compressed; unpack it first", path.string());
  }
  if (!named || named == Format::native || named == Format::summary) {
    throw Error("{}: byte 0: this is not a trace; tacit reads its own traces, Daikon's .decls and "
                ".dtrace files, and "
                ".csv or .tsv tables{}",
                path.string(),
                access(path.c_str(), X_OK) == 0 ? "; to run a program, put '--' before it" : "");
  }
  return *named;
}

void Sources::add_file(const fs::path& path) {
  const File& file = files_.emplace_back(File{path, format_of(path), is_stream(path)});
  if (file.format == Format::daikon && !file.is_stream) {
    declarations_->add_trace(path);
  }
}

void Sources::add_folder(const fs::path& folder) {
  std::vector<fs::path> found;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (format_by_name(entry->path()) && !entry->is_directory()) {
      found.push_back(entry->path());
    } else if (entry->path().extension() == unfinished_extension) {
      unfinished_.push_back(describe_unfinished(entry->path()));
    }
  }
  if (error) {
    throw Error("{}: cannot list the folder: {}", folder.string(), error.message());
  }
  if (found.empty()) {
    throw Error("{}: the folder holds no traces{}", folder.string(),
                unfinished_.empty() ? "" : "; " + unfinished_.back());
  }
  std::ranges::sort(unfinished_);
  std::ranges::sort(found);
  for (const fs::path& path : found) {
    add_file(path);
  }
}

Sources::Sources(const std::vector<std::string>& paths, bool takes_summaries)
    : declarations_(std::make_unique<SharedDeclarations>()) {
  for (const std::string& path : paths) {
    if (std::error_code ignored; fs::is_directory(path, ignored)) {
      add_folder(path);
    } else if (fs::path(path).extension() == unfinished_extension) {
      unfinished_.push_back(describe_unfinished(path));
    } else {
      add_file(path == "-" ? standard_input : path);
    }
  }
  for (const File& file : files_) {
    if (file.format == Format::declarations) {
      declarations_->read(file.path);
    } else if (file.format == Format::summary && takes_summaries) {
      summaries_.push_back(file.path);
    } else if (file.format == Format::summary) {
      throw Error("{}: this is a summary, which only infer and summarize can use",
                  file.path.string());
    }
  }
  std::erase_if(files_, [](const File& file) {
    return file.format == Format::declarations || file.format == Format::summary;
  });
  if (files_.empty() && summaries_.empty()) {
    throw Error("{}: there are declarations here, and no samples", join(paths, ", "));
  }
}

Sources::~Sources() = default;

std::vector<std::string> Sources::remarks() const {
  std::vector<std::string> all;
  for (const File& file : files_) {
    all.insert(all.end(), file.remarks.begin(), file.remarks.end());
  }
  return all;
}

void Sources::read(size_t index, const MakeConsumer& make_consumer) const {
  const File& file = files_[index];
  const Run run{.name = file.path.filename(), .position = {index, 0}};
  if (file.is_stream && std::exchange(file.was_read, true)) {
    throw Error("{}: this command reads its traces twice, so save the pipe's to a file first",
                file.path.string());
  }
  if (file.format == Format::table) {
    file.remarks = read_csv(file.path, run, make_consumer);
  } else if (file.format == Format::native) {
    read_trace_file(file.path, run, *make_consumer());
  } else {
    read_daikon_trace(file.path, *declarations_, run, make_consumer);
  }
}

void Sources::read_all(const MakeConsumer& make_consumer) const {
  parallel_for(files_.size(), [&](size_t index) { read(index, make_consumer); });
}

} // namespace tacit::trace

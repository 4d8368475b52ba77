#include "trace/record/folder.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "trace/native/decoder.h"
#include "trace/native/trace_file.h"

#include <fstream>

#include <unistd.h>

namespace tacit::trace {

using namespace base;

namespace {

namespace fs = std::filesystem;

std::vector<fs::directory_entry> traces_in(const fs::path& folder) {
  std::vector<fs::directory_entry> traces;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const fs::path& path = entry.path();
    if ((path.extension() == partial_extension ? path.stem() : path).extension() ==
            trace_extension ||
        path.extension() == unfinished_extension) {
      traces.push_back(entry);
    }
  }
  return traces;
}

/// Other processes may be adding to the folder, so it is measured again from time to time.
class Allowance {
public:
  Allowance(fs::path folder, uint64_t max_bytes)
      : folder_(std::move(folder)), max_bytes_(max_bytes) {}

  [[nodiscard]] const fs::path& folder() const { return folder_; }

  void spend(uint64_t bytes) { used_ += bytes; }

  void require_room() {
    constexpr uint64_t interval = 16 * mebibyte;
    constexpr uint64_t reserve = 4 * interval;
    if (used_ >= next_measurement_) {
      std::error_code error;
      used_ = 0;
      for (const fs::directory_entry& trace : traces_in(folder_)) {
        const uintmax_t size = trace.file_size(error);
        used_ += error ? 0 : size;
      }
      next_measurement_ = used_ + interval;
      const fs::space_info disk = fs::space(folder_, error);
      if (!error && disk.available < std::min<uintmax_t>(reserve, disk.capacity / 4)) {
        throw Error("the disk that holds {} is nearly full", folder_.string());
      }
    }
    if (used_ >= max_bytes_) {
      throw Error("the traces in {} reached their limit of {} (--max-size raises it)",
                  folder_.string(),
                  max_bytes_ % mebibyte == 0 ? with_commas(max_bytes_ / mebibyte) + " MiB"
                                             : count_of(max_bytes_, "byte"));
    }
  }

private:
  fs::path folder_;
  uint64_t max_bytes_;
  uint64_t used_ = 0;
  uint64_t next_measurement_ = 0;
};

/// Decodes a run only to know which of its calls are open.
struct Follower : RunConsumer {
  void add(const PointPtr& /*point*/, const Block& /*block*/) override {}
  void finish(const Run& /*run*/) override {}

  Expansion expansion = Expansion::unlimited();
  Decoder decoder{*this, expansion};
};

class FileSink : public RecordSink {
public:
  FileSink(std::shared_ptr<Allowance> allowance, const Run& run)
      : allowance_(std::move(allowance)), writer_(allowance_->folder(), run) {}

  void add(uint32_t thread, std::string_view records) override {
    allowance_->require_room();
    allowance_->spend(writer_.add(thread, records));
    if (follower_ != nullptr) {
      follower_->decoder.decode({thread, records});
    }
  }

  void finish(const Run& run) override { writer_.finish(run); }

  // Few runs are ever asked, so a run is decoded only from the first time that it is.
  std::string entry_of(abi::Call call) override {
    if (follower_ == nullptr) {
      follower_ = std::make_unique<Follower>();
      writer_.read_back(follower_->decoder);
    }
    std::string entry = follower_->decoder.entry_of(call);
    if (is_closed_) {
      follower_.reset();
    }
    return entry;
  }

  void close() override {
    is_closed_ = true;
    follower_.reset();
  }

private:
  std::shared_ptr<Allowance> allowance_;
  TraceWriter writer_;
  std::unique_ptr<Follower> follower_;
  bool is_closed_ = false;
};

} // namespace

void prepare_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error && !fs::is_directory(folder)) {
    throw Error("{}: cannot create the folder: {}", folder.string(), error.message());
  }
  if (access(folder.c_str(), W_OK | X_OK) != 0) {
    throw Error("{}: cannot write to the folder: {}", folder.string(), system_error());
  }
}

UnfinishedMark::UnfinishedMark(const fs::path& folder) {
  std::string name = folder / fmt::format("XXXXXX{}", unfinished_extension);
  if (Descriptor(mkstemps(name.data(), unfinished_extension.size())).get() < 0) {
    throw Error("{}: cannot write to the folder: {}", folder.string(), system_error());
  }
  path_ = name;
}

void UnfinishedMark::remove_traces() const {
  for (const fs::directory_entry& trace : traces_in(path_.parent_path())) {
    if (std::error_code error; trace.path() != path_ && !fs::remove(trace, error) && error) {
      throw Error("{}: cannot remove: {}", trace.path().string(), error.message());
    }
  }
}

void UnfinishedMark::finish(const std::string& problem) const {
  if (problem.empty()) {
    unlink(path_.c_str());
  } else {
    std::ofstream(path_) << problem; // on a full disk, the empty file has to do
  }
}

std::string describe_unfinished(const fs::path& mark) {
  std::string cause;
  std::getline(std::ifstream(mark), cause);
  return fmt::format("{}: a recording was not finished, so runs may be missing: {}", mark.string(),
                     cause.empty() ? "tacit was killed, ran out of disk, or is still running"
                                   : printable(cause));
}

MakeSink write_to(const fs::path& folder, uint64_t max_bytes) {
  return [allowance = std::make_shared<Allowance>(folder, max_bytes)](const Run& run) {
    allowance->require_room();
    return std::make_unique<FileSink>(allowance, run);
  };
}

} // namespace tacit::trace

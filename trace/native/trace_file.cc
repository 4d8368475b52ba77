#include "trace/native/trace_file.h"

#include "base/byte_reader.h"
#include "base/compression.h"
#include "base/files.h"
#include "base/text.h"
#include "trace/native/decoder.h"

#include <boost/json.hpp>

#include <chrono>

#include <fcntl.h>
#include <unistd.h>

namespace tacit::trace {

using namespace base;

namespace {

namespace fs = std::filesystem;
namespace json = boost::json;

/// Each stream says which version its own records have, so the reader need not ask the file.
constexpr uint32_t format_version = 3;
constexpr size_t max_chunk_bytes = 2 * abi::ring_bytes;

enum ChunkKind : uint8_t {
  records_chunk = 1,
  run_chunk = 2,
  end_chunk = 3,
  plain_records_chunk = 4
};

template <typename T>
std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string encode_run(const Run& run) {
  json::array losses;
  for (const Loss& loss : run.losses) {
    losses.push_back(
        json::object{{"function", loss.signature}, {"cause", loss.cause}, {"calls", loss.calls}});
  }
  json::array outside;
  for (const Excerpt& excerpt : run.outside) {
    outside.push_back(json::object{{"source", excerpt.source}, {"text", excerpt.text}});
  }
  return json::serialize(json::object{{"test", run.test},
                                      {"command", json::value_from(run.command)},
                                      {"build", run.build},
                                      {"input", run.input},
                                      {"ending", static_cast<int>(run.ending)},
                                      {"code", run.code},
                                      {"command_succeeded", run.starter_succeeded},
                                      {"sampling", run.sampling},
                                      {"incomplete", run.incomplete},
                                      {"losses", std::move(losses)},
                                      {"outside", std::move(outside)}});
}

std::vector<Loss> decode_losses(const json::array& list) {
  std::vector<Loss> losses;
  for (const json::value& each : list) {
    losses.push_back({json::value_to<std::string>(each.at("function")),
                      json::value_to<std::string>(each.at("cause")),
                      each.at("calls").to_number<uint64_t>()});
  }
  return losses;
}

std::vector<Excerpt> decode_excerpts(const json::array& list) {
  std::vector<Excerpt> excerpts;
  for (const json::value& each : list) {
    excerpts.push_back({json::value_to<std::string>(each.at("source")),
                        json::value_to<std::string>(each.at("text"))});
  }
  return excerpts;
}

void decode_run(std::string_view text, Run& run) {
  try {
    json::parse_options options;
    options.allow_invalid_utf8 = true;
    const json::value value = json::parse(text, {}, options);
    run.test = json::value_to<std::string>(value.at("test"));
    run.command = json::value_to<std::vector<std::string>>(value.at("command"));
    run.build = json::value_to<std::string>(value.at("build"));
    run.input = json::value_to<std::string>(value.at("input"));
    run.ending = static_cast<abi::Ending>(value.at("ending").to_number<uint8_t>());
    run.code = value.at("code").to_number<int>();
    run.starter_succeeded = value.at("command_succeeded").as_bool();
    run.sampling = value.at("sampling").to_number<uint32_t>();
    run.incomplete = json::value_to<std::string>(value.at("incomplete"));
    const json::value* losses = value.as_object().if_contains("losses");
    run.losses = losses == nullptr ? std::vector<Loss>() : decode_losses(losses->as_array());
    const json::value* outside = value.as_object().if_contains("outside");
    run.outside =
        outside == nullptr ? std::vector<Excerpt>() : decode_excerpts(outside->as_array());
  } catch (const std::exception&) {
    throw Error("the description of the run is not valid");
  }
}

std::string file_stem(const Run& run) {
  constexpr size_t max_size = 80;
  std::string stem = !run.test.empty()     ? run.test
                     : run.command.empty() ? "run"
                                           : fs::path(run.command[0]).filename().string();
  stem.resize(std::min(stem.size(), max_size));
  for (char& c : stem) {
    c = std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '.' || c == '-' ? c : '_';
  }
  return stem.empty() || stem[0] == '.' ? "run" + stem : stem;
}

class ChunkReader {
public:
  explicit ChunkReader(const fs::path& path) : path_(path), file_(open_for_reading(path)) {}

  [[nodiscard]] size_t chunk_offset() const { return chunk_offset_; }
  [[nodiscard]] size_t offset() const { return offset_; }
  Expansion& expansion() { return expansion_; }
  [[nodiscard]] bool is_cut_short() const { return is_cut_short_; }

  /// Each of these returns false if the file ends first.
  bool read_header() {
    std::string header(trace_magic.size() + sizeof format_version, '\0');
    if (!read(header.data(), header.size())) {
      return false;
    }
    const auto version =
        ByteReader(std::string_view(header).substr(trace_magic.size())).fixed<uint32_t>();
    if (version == 0 || version > format_version) {
      throw Error("the trace has format {}, and this tacit reads formats 1 to {}", version,
                  format_version);
    }
    return true;
  }

  /// The bytes are valid until the next call.
  bool read_chunk(ChunkHead& head, std::string_view& bytes) {
    chunk_offset_ = offset_;
    if (!read(reinterpret_cast<char*>(&head), sizeof head)) {
      return false;
    }
    if (head.stored_bytes > max_chunk_bytes) {
      throw Error("the trace is damaged: a chunk claims {} bytes", head.stored_bytes);
    }
    stored_.resize(std::max<size_t>(stored_.size(), head.stored_bytes));
    const std::string_view stored(stored_.data(), head.stored_bytes);
    if (!read(stored_.data(), stored.size())) {
      return false;
    }
    if (checksum_of(head, stored) != head.checksum) {
      throw Error("the trace is damaged: a chunk does not match its checksum");
    }
    bytes =
        head.kind == plain_records_chunk ? stored : unpacked_ = decompress(stored, max_chunk_bytes);
    return true;
  }

  bool at_end() {
    chunk_offset_ = offset_;
    char byte = 0;
    return !read(&byte, 1);
  }

private:
  bool read(char* to, size_t bytes) {
    const size_t count = read_bytes(file_, path_, to, bytes);
    offset_ += count;
    expansion_.read(count);
    is_cut_short_ = count < bytes;
    return !is_cut_short_;
  }

  const fs::path& path_;
  Descriptor file_;
  size_t offset_ = 0;
  size_t chunk_offset_ = 0;
  bool is_cut_short_ = false;
  Expansion expansion_;
  std::string stored_;
  std::string unpacked_;
};

/// Returns whether it reached the chunk that ends the run.
bool read_chunks(ChunkReader& reader, Run& run, Decoder& decoder) {
  ChunkHead head{};
  decoder.decode([&]() -> std::optional<Decoder::Records> {
    std::string_view bytes;
    while (head.kind != end_chunk && reader.read_chunk(head, bytes)) {
      if (head.kind == records_chunk || head.kind == plain_records_chunk) {
        return Decoder::Records{head.thread, bytes};
      }
      if (head.kind == run_chunk || head.kind == end_chunk) {
        decode_run(bytes, run);
        decoder.set_sampling(run.sampling);
      }
    }
    return std::nullopt;
  });
  if (reader.is_cut_short()) {
    return false;
  }
  if (!reader.at_end()) {
    throw Error("more follows the end of the run; a trace file holds one run");
  }
  return true;
}

} // namespace

uint32_t checksum_of(const ChunkHead& head, std::string_view stored) {
  return static_cast<uint32_t>(hash_text(stored, uint64_t{head.kind} << 32U | head.thread));
}

TraceWriter::TraceWriter(const fs::path& folder, const Run& run) {
  // Names sort in the order that the runs began.
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  auto stamp = std::chrono::duration_cast<std::chrono::microseconds>(now).count();
  Descriptor file;
  do {
    path_ = folder / fmt::format("{:x}-{:x}-{}{}{}", stamp++, getpid(), file_stem(run),
                                 trace_extension, partial_extension);
    // A trace holds the program's data, so it is private to its owner.
    file = Descriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  } while (file.get() < 0 && errno == EEXIST);
  if (file.get() < 0) {
    throw Error("{}: cannot write: {}", path_.string(), system_error());
  }
  write_bytes(file, path_, std::string(trace_magic).append(bytes_of(format_version)));
  append(run_chunk, 0, compress(encode_run(run)));
}

size_t TraceWriter::append(uint8_t kind, uint32_t thread, std::string_view stored) {
  ChunkHead head{kind, thread, static_cast<uint32_t>(stored.size()), 0};
  head.checksum = checksum_of(head, stored);
  const Descriptor file(open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (file.get() < 0) {
    throw Error("{}: cannot write: {}", path_.string(), system_error());
  }
  write_bytes(file, path_, bytes_of(head));
  write_bytes(file, path_, stored);
  return sizeof head + stored.size();
}

size_t TraceWriter::add(uint32_t thread, std::string_view records) {
  // Records that barely compress are also slow to, and would hold the program up. A piece tells.
  constexpr size_t piece_bytes = 8192;
  constexpr size_t least_ratio = 3;
  if (records.size() >= 16 * piece_bytes &&
      compress(records.substr(records.size() / 2, piece_bytes)).size() >
          piece_bytes / least_ratio) {
    return append(plain_records_chunk, thread, records);
  }
  return append(records_chunk, thread, compress(records));
}

void TraceWriter::finish(const Run& run) {
  append(end_chunk, 0, compress(encode_run(run)));
  const fs::path complete = fs::path(path_).replace_extension();
  if (rename(path_.c_str(), complete.c_str()) != 0) {
    throw Error("{}: cannot rename: {}", path_.string(), system_error());
  }
  path_ = complete;
}

void TraceWriter::read_back(Decoder& decoder) const {
  ChunkReader reader(path_);
  if (Run run; reader.read_header()) {
    read_chunks(reader, run, decoder);
  }
}

void read_trace_file(const fs::path& path, Run run, RunConsumer& consumer) {
  ChunkReader reader(path);
  Decoder decoder(consumer, reader.expansion());
  bool complete = false;
  try {
    complete = reader.read_header() && read_chunks(reader, run, decoder);
    decoder.flush();
  } catch (const Error& error) {
    throw Error("{}: byte {}: {}", path.string(), reader.chunk_offset(), error.what());
  }
  if (!complete && path.extension() != partial_extension) {
    throw Error("{}: byte {}: the trace is truncated: the run's end is missing", path.string(),
                reader.offset());
  }
  if (!complete) {
    run.incomplete = fmt::format("its recording was interrupted at byte {}", reader.offset());
  }
  decoder.finish(run);
}

} // namespace tacit::trace

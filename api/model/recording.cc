#include "api/model/recording.h"

#include "abi/api.h"
#include "base/byte_reader.h"
#include "base/files.h"
#include "base/text.h"

#include <algorithm>

namespace tacit::api {
namespace {

namespace fs = std::filesystem;

constexpr size_t max_logged_calls = 400'000;

TestProgram parse_program(std::string_view bytes) {
  base::ByteReader in(bytes);
  const std::string_view link = in.bytes(in.fixed<uint64_t>());
  return {link.empty() ? trace::BuildCommand() : trace::decode_command(link),
          parse_units(in.rest())};
}

} // namespace

std::vector<trace::ApiUnit> parse_units(std::string_view bytes) {
  std::vector<trace::ApiUnit> units;
  for (base::ByteReader in(bytes); !in.rest().empty();) {
    units.push_back(trace::decode_unit(in.bytes(in.fixed<uint64_t>())));
  }
  return units;
}

CallLog parse_call_log(std::string_view bytes) {
  CallLog log;
  try {
    for (base::ByteReader in(bytes); !in.rest().empty() && log.size() < max_logged_calls;) {
      const auto head = in.fixed<abi::LoggedCall>();
      LoggedCall call{head.function, head.has_returned != 0};
      for (uint32_t i = 0; i < head.values; ++i) {
        const auto value = in.fixed<abi::LoggedValue>();
        call.values.push_back({value.word, std::string(in.bytes(value.bytes))});
      }
      log.push_back(std::move(call));
    }
  } catch (const base::Error&) {
    return log;
  }
  return log;
}

Recording read_recording(const fs::path& folder) {
  std::vector<fs::path> files(fs::directory_iterator(folder), {});
  std::ranges::sort(files, {}, [](const fs::path& each) { return base::hash_text(each.string()); });
  Recording recording;
  size_t calls = 0;
  for (const fs::path& file : files) {
    if (file.extension() == abi::program_suffix) {
      recording.programs.push_back(parse_program(base::read_file(file)));
    } else if (file.extension() == abi::blocks_suffix) {
      const std::string bytes = base::read_file(file);
      for (base::ByteReader in(bytes); in.rest().size() >= sizeof(uint64_t);) {
        recording.blocks.insert(in.fixed<uint64_t>());
      }
    } else if (calls < max_logged_calls) {
      calls += recording.logs.emplace_back(parse_call_log(base::read_file(file))).size();
    }
  }
  std::ranges::sort(recording.programs, {},
                    [](const TestProgram& each) { return each.link.words; });
  return recording;
}

} // namespace tacit::api

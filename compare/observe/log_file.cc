#include "compare/observe/log_file.h"

#include "base/error.h"

#include <cstring>

#include <sys/mman.h>
#include <unistd.h>

namespace tacit::compare {

using namespace base;

LogFile::LogFile(const Descriptor& file) {
  void* memory = ftruncate(file.get(), abi::Log::capacity) != 0
                     ? MAP_FAILED
                     : mmap(nullptr, abi::Log::capacity, PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_NORESERVE, file.get(), 0);
  if (memory == MAP_FAILED) {
    throw Error("cannot map the log of a test: {}", system_error());
  }
  // Otherwise the kernel fills megabytes of the sparse file with zeros, for a log of a few lines.
  madvise(memory, abi::Log::capacity, MADV_RANDOM);
  log_.reset(static_cast<abi::Log*>(memory),
             [](abi::Log* log) { munmap(log, abi::Log::capacity); });
}

abi::Event* LogFile::add(std::string_view payload) const {
  abi::Event* event = log_->add(payload.size());
  if (event != nullptr) {
    std::ranges::copy(payload, reinterpret_cast<char*>(event + 1));
  }
  return event;
}

void LogFile::for_each_event(const std::function<void(const abi::Event&)>& visit) const {
  const auto* bytes = reinterpret_cast<const char*>(log_.get() + 1);
  const size_t end = std::min<size_t>(log_->used, abi::Log::capacity - sizeof(abi::Log));
  for (size_t at = 0; at + sizeof(abi::Event) <= end;) {
    const auto& event = *reinterpret_cast<const abi::Event*>(bytes + at);
    at += sizeof event + abi::padded(event.bytes);
    if (event.kind == abi::EventKind::unwritten || at > end) {
      return;
    }
    visit(event);
  }
}

LogFile LogFile::finished() const {
  constexpr size_t max_copied_bytes = size_t{32} << 10U;
  LogFile result = *this;
  if (const size_t bytes = sizeof(abi::Log) + log_->used; bytes <= max_copied_bytes) {
    const std::span words(reinterpret_cast<const uint64_t*>(log_.get()), bytes / sizeof(uint64_t));
    const auto copy = std::make_shared<std::vector<uint64_t>>(words.begin(), words.end());
    result.log_ = {copy, reinterpret_cast<abi::Log*>(copy->data())};
    result.is_mapped_ = false;
  }
  result.release_pages();
  return result;
}

void LogFile::release_pages() const {
  if (is_mapped_) {
    madvise(log_.get(), abi::Log::capacity, MADV_DONTNEED);
  }
}

} // namespace tacit::compare

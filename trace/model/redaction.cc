#include "trace/model/redaction.h"

#include "base/text.h"

#include <algorithm>
#include <cstring>
#include <filesystem>

#include <unistd.h>

namespace tacit::trace {

using namespace base;

namespace {

constexpr size_t shortest_secret = 4;
constexpr size_t max_indexed_bytes = 2 * mebibyte;
constexpr unsigned filter_bits = 20;
/// An environment holds many common words, and most of it is never read.
constexpr size_t inherited_window = 8;

/// Every window holds a whole gram that begins at a multiple of the stride, so only those are
/// tried.
using Gram = uint32_t;
constexpr size_t gram_stride = ExcerptIndex::usual_window - sizeof(Gram) + 1;

size_t filter_slot(const char* at) {
  Gram gram = 0;
  std::memcpy(&gram, at, sizeof gram);
  return (gram * uint64_t{0x9E37'79B9'7F4A'7C15}) >> (64 - filter_bits);
}

std::string label_for(const std::string& source) {
  return "<text from " + printable(source) + ">";
}

/// As PATH and HOME do. Reports are full of paths that begin like those.
bool names_a_file(std::string_view value) {
  std::error_code ignored;
  return std::ranges::any_of(split(value, ':'), [&](std::string_view part) {
    return part.starts_with('/') && std::filesystem::exists(part, ignored);
  });
}

ExcerptIndex index_environment() {
  ExcerptIndex index(inherited_window);
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string_view entry = *each;
    const std::string_view name = entry.substr(0, entry.find('='));
    const std::string_view value = entry.substr(std::min(entry.size(), name.size() + 1));
    if (value.size() >= ExcerptIndex::usual_window && !names_a_file(value)) {
      index.add({"$" + std::string(name), std::string(value)});
    }
  }
  return index;
}

} // namespace

uint64_t ExcerptIndex::key_at(std::string_view bytes, size_t at) const {
  uint64_t key = 0;
  if (at + sizeof key > bytes.size()) {
    std::memcpy(&key, &bytes[at], window_);
    return key;
  }
  std::memcpy(&key, &bytes[at], sizeof key);
  return key & (UINT64_MAX >> (8 * (sizeof key - window_)));
}

void ExcerptIndex::add(Excerpt excerpt) {
  if (excerpt.text.empty() || bytes_ + excerpt.text.size() > max_indexed_bytes) {
    unseen_source_ = unseen_source_.empty() ? excerpt.source : unseen_source_;
    return;
  }
  if (excerpt.text.size() < shortest_secret) {
    return;
  }
  bytes_ += excerpt.text.size();
  const auto number = static_cast<uint32_t>(excerpts_.size());
  const std::string_view text = excerpts_.emplace_back(std::move(excerpt)).text;
  if (text.size() <= window_) {
    short_ones_.push_back(number);
    return;
  }
  filter_.resize(size_t{1} << filter_bits);
  for (uint32_t at = 0; at + window_ <= text.size(); ++at) {
    // A row of blanks or of zeros could be from anywhere.
    if (text.substr(at, window_).find_first_not_of(text[at]) != std::string_view::npos) {
      places_.try_emplace(key_at(text, at), Place{number, at});
      for (size_t shift = 0; shift < gram_stride; ++shift) {
        filter_[filter_slot(&text[at + shift])] = true;
      }
    }
  }
}

size_t ExcerptIndex::try_window(std::string_view bytes, size_t at,
                                std::vector<Match>& matches) const {
  const auto found = places_.find(key_at(bytes, at));
  if (found == places_.end()) {
    return at + 1;
  }
  const auto [excerpt, offset] = found->second;
  const std::string_view rest = std::string_view(excerpts_[excerpt].text).substr(offset);
  const auto size =
      static_cast<size_t>(std::ranges::mismatch(rest, bytes.substr(at)).in1 - rest.begin());
  matches.push_back({excerpt, offset, size});
  return at + size - window_ + 1;
}

std::vector<ExcerptIndex::Match> ExcerptIndex::matches_in(std::string_view bytes) const {
  std::vector<Match> matches;
  const size_t end = places_.empty() ? 0 : bytes.size();
  size_t next = 0;
  for (size_t gram = 0; gram + sizeof(Gram) <= end; gram += gram_stride) {
    if (filter_[filter_slot(&bytes[gram])]) {
      next = std::max(next, gram - std::min(gram, gram_stride - 1));
      while (next <= gram && next + window_ <= end) {
        next = try_window(bytes, next, matches);
      }
    }
  }
  for (const size_t excerpt : short_ones_) {
    if (const std::string& text = excerpts_[excerpt].text;
        memmem(bytes.data(), bytes.size(), text.data(), text.size()) != nullptr) {
      matches.push_back({excerpt, 0, text.size()});
    }
  }
  return matches;
}

std::string inherited_source_of(std::string_view bytes) {
  static const ExcerptIndex environment = index_environment();
  for (const ExcerptIndex::Match& match : environment.matches_in(bytes)) {
    if (match.size >= inherited_window || match.size == bytes.size()) {
      return environment.excerpts()[match.excerpt].source;
    }
  }
  return "";
}

void Redactor::add(const Run& run) {
  for (const Excerpt& excerpt : run.outside) {
    index_.add(excerpt);
  }
}

std::string Redactor::source_of(std::string_view bytes) const {
  const std::vector<ExcerptIndex::Match> matches = index_.matches_in(bytes);
  return matches.empty() ? inherited_source_of(bytes)
                         : index_.excerpts()[matches[0].excerpt].source;
}

std::string Redactor::redact(std::string shown, std::string_view bytes) const {
  if (const std::string source = source_of(bytes); !source.empty()) {
    return label_for(source);
  }
  return index_.unseen_source().empty() || bytes.size() < shortest_secret
             ? std::move(shown)
             : "<text that may be from " + printable(index_.unseen_source()) + ">";
}

std::string Redactor::redact_word(std::string word) const {
  const std::string source = source_of(word);
  return source.empty() ? std::move(word) : label_for(source);
}

Run Redactor::redact(Run run) const {
  const bool is_named_by_command = run.name == join(run.command, " ");
  for (size_t i = 1; i < run.command.size(); ++i) {
    run.command[i] = redact_word(run.command[i]);
  }
  run.name = is_named_by_command ? join(run.command, " ") : run.name;
  run.outside = {};
  return run;
}

} // namespace tacit::trace

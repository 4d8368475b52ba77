#include "compare/verdict/outputs.h"

#include "base/text.h"
#include "compare/verdict/alignment.h"

#include <fmt/core.h>

#include <sys/stat.h>

namespace tacit::compare {

using namespace base;

namespace {

/// The limit for one output of one test. Noise in any later words would have to show in these too.
constexpr size_t max_differing_words = 100'000;
constexpr uint64_t name_word = UINT64_MAX;

/// The part of an Output that is compared.
struct Text {
  std::string name;
  bool is_file = false;
  uint64_t id = 0; ///< for a file, its position among the test's files, since its name may be noise
  std::string bytes;
  std::vector<std::pair<size_t, CallIndex>> writers; ///< from each offset on

  [[nodiscard]] CallIndex writer_at(size_t offset) const {
    const auto after =
        std::ranges::upper_bound(writers, offset, {}, [](auto each) { return each.first; });
    return after == writers.begin() ? no_call : (after - 1)->second;
  }
  [[nodiscard]] ObservationKey subject(uint64_t word) const {
    return {Observed::output, no_call, mix_hash(id, word)};
  }
};

/// Each word includes the separators that follow it.
struct Words {
  static constexpr std::string_view separators = " \t\n,;=\"()[]{}<>|";

  explicit Words(std::string_view text) {
    for (size_t at = 0; at < text.size();) {
      const size_t end = std::min(
          text.find_first_not_of(separators, text.find_first_of(separators, at)), text.size());
      starts.push_back(at);
      hashes.push_back(hash_text(text.substr(at, end - at)));
      at = end;
    }
    starts.push_back(text.size());
  }

  std::vector<size_t> starts;
  std::vector<uint64_t> hashes;
};

std::string head_of_file(uint32_t mode) {
  constexpr uint32_t permissions = 07777;
  return mode == 0 ? "[removed] "
                   : fmt::format("[{} {:o}] ",
                                 S_ISDIR(mode)   ? "folder"
                                 : S_ISLNK(mode) ? "link"
                                                 : "mode",
                                 mode & permissions);
}

std::vector<Text> texts_of(const Test& test, const Counts& counts) {
  std::vector<Text> texts;
  uint64_t files = 0;
  for (const Output& output : test.outputs) {
    Text text{output.name, output.is_file, output.is_file ? ++files : hash_text(output.name)};
    for (size_t i = 0; i < output.pieces.size(); ++i) {
      const Output::Piece& piece = output.pieces[i];
      // It does not matter how often a file is closed while it grows.
      const bool is_on_the_way = output.is_file && i + 1 < output.pieces.size() &&
                                 output.pieces[i + 1].mode != 0 && piece.mode != 0 &&
                                 output.pieces[i + 1].bytes.starts_with(piece.bytes) &&
                                 counts(output.pieces[i + 1].call);
      if (counts(piece.call) && !is_on_the_way) {
        text.writers.emplace_back(text.bytes.size(), piece.call);
        text.bytes.append(output.is_file ? head_of_file(piece.mode) : "").append(piece.bytes);
      }
    }
    if (!text.writers.empty()) {
      texts.push_back(std::move(text));
    }
  }
  return texts;
}

/// The line around an offset.
std::string_view line_at(std::string_view text, size_t offset) {
  constexpr size_t most = 1000;
  const size_t begin =
      std::max(offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1, offset - std::min(offset, most));
  const size_t end = std::min(text.find('\n', offset), text.size() - 1) + 1;
  return text.substr(begin, std::min(end - begin, 2 * most));
}

void compare_texts(TestPair tests, const Text& old, const Text& now, const Edits& edits,
                   std::vector<Discrepancy>& found) {
  if (old.name != now.name) {
    found.push_back({.tests = tests,
                     .subject = old.subject(name_word),
                     .call = now.writer_at(0),
                     .change = Change{"file", now.name.empty() ? "none" : quote(now.name),
                                      old.name.empty() ? "none" : quote(old.name)}});
  }
  if (old.bytes == now.bytes || old.name.empty() || now.name.empty()) {
    return;
  }
  const Words old_words(old.bytes);
  const Words new_words(now.bytes);
  const size_t limit = found.size() + max_differing_words;
  for (const Gap& gap : align(old_words.hashes, new_words.hashes)) {
    const size_t old_start = old_words.starts[gap.old_begin];
    const size_t new_start = new_words.starts[gap.new_begin];
    if (edits.has_only_moved_lines(std::string_view(old.bytes).substr(
                                       old_start, old_words.starts[gap.old_end] - old_start),
                                   std::string_view(now.bytes).substr(
                                       new_start, new_words.starts[gap.new_end] - new_start))) {
      continue;
    }
    const Change change =
        change_of_text(old.is_file ? "file " + quote(old.name) : old.name,
                       line_at(old.bytes, old_start), line_at(now.bytes, new_start));
    for (size_t word = gap.old_begin;
         word < std::max(gap.old_end, gap.old_begin + 1) && found.size() < limit; ++word) {
      found.push_back({.tests = tests,
                       .subject = old.subject(word),
                       .call = now.writer_at(new_start),
                       .change = change});
    }
  }
}

} // namespace

void compare_outputs(TestPair tests, const Counts& counts_before, const Counts& counts_after,
                     const Edits& edits, std::vector<Discrepancy>& found) {
  const std::vector<Text> old_texts = texts_of(*tests.before, counts_before);
  const std::vector<Text> new_texts = texts_of(*tests.after, counts_after);
  std::map<std::pair<bool, std::string_view>, const Text*> unmatched;
  for (const Text& text : new_texts) {
    unmatched.emplace(std::pair<bool, std::string_view>(text.is_file, text.name), &text);
  }
  std::vector<const Text*> old_files;
  for (const Text& old : old_texts) {
    if (const auto same = unmatched.extract({old.is_file, old.name})) {
      compare_texts(tests, old, *same.mapped(), edits, found);
    } else if (old.is_file) {
      old_files.push_back(&old);
    } else {
      compare_texts(tests, old, {old.name}, edits, found);
    }
  }
  // The other files are taken to have been renamed, in order.
  size_t renamed = 0;
  for (const Text& now : new_texts) {
    if (!unmatched.contains({now.is_file, now.name})) {
      continue;
    }
    const bool has_partner = now.is_file && renamed < old_files.size();
    compare_texts(tests,
                  has_partner ? *old_files[renamed++]
                              : Text{now.is_file ? "" : now.name, now.is_file, now.id},
                  now, edits, found);
  }
  for (const Text* old : std::span(old_files).subspan(renamed)) {
    compare_texts(tests, *old, {}, edits, found);
  }
}

void for_each_word(const Test& test, const Counts& counts,
                   const std::function<void(const ObservationKey&, uint64_t)>& visit) {
  for (const Text& text : texts_of(test, counts)) {
    visit(text.subject(name_word), hash_text(text.name));
    const Words words(text.bytes);
    for (size_t i = 0; i < words.hashes.size(); ++i) {
      visit(text.subject(i), words.hashes[i]);
    }
  }
}

} // namespace tacit::compare

#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"
#include "spec/expr/parser.h"
#include "spec/file/laws.h"
#include "spec/file/spec_file.h"

#include <algorithm>
#include <charconv>

namespace tacit::spec {

using namespace base;
using namespace trace;

namespace {

constexpr Limit spec_lines_limit{4'000'000, "lines in a spec"};
constexpr Limit spec_line_limit{mebibyte, "bytes in a line"};
constexpr Limit spec_terms_limit{4'000'000, "terms in a spec"};

/// Where the comment begins, or the line's size.
size_t comment_start(std::string_view line) {
  for (size_t at = 0; at < line.size();) {
    if (line[at] == '#') {
      return at;
    }
    if (line[at] == '"' || line[at] == '\'' || line[at] == '`') {
      parse_quoted(line, at);
    } else {
      ++at;
    }
  }
  return line.size();
}

template <typename T>
std::optional<T> number_in(std::string_view word) {
  T value{};
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
  return error == std::errc() && end == word.end() ? std::optional(value) : std::nullopt;
}

void add_line(std::string& text, std::string_view line) {
  text.append(text.empty() || line.empty() ? "" : "\n").append(line);
}

/// Reads `# ID 200 runs, 5311 samples, thin`. A line that was edited no longer has that id.
/// Anything else in the comment is a note.
void read_comment(std::string_view comment, Invariant& invariant) {
  comment = trim(comment.substr(std::min<size_t>(comment.size(), 1)));
  std::vector<std::string_view> words = split(comment, ' ');
  std::erase(words, "");
  const bool has_evidence =
      words.size() >= 5 && words[2] == "runs," && words[4].starts_with("samples");
  invariant.written = !has_evidence || words[0] != invariant.id();
  size_t used = has_evidence ? 5 : 0;
  Invariant ignored;
  Invariant& stated = invariant.written ? ignored : invariant;
  for (; used > 0 && used < words.size() && words[used - 1].ends_with(','); ++used) {
    const std::string_view word = words[used].substr(0, words[used].find(','));
    const auto* justification = std::ranges::find(justification_words, word);
    const auto* mark =
        std::ranges::find(line_marks, word, [](const auto& each) { return each.first; });
    if (mark != line_marks.end()) {
      stated.*(mark->second) = true;
    } else if (justification != justification_words.end()) {
      stated.justification =
          static_cast<Justification>(justification - justification_words.begin());
    } else {
      break;
    }
  }
  if (!invariant.written) {
    invariant.runs = number_in<uint64_t>(words[1]).value_or(0);
    invariant.samples = number_in<uint64_t>(words[3]).value_or(0);
  }
  if (used < words.size()) {
    add_line(invariant.note, std::string_view(words[used].data(), comment.end()));
  }
}

size_t count_terms(const Expr& expr) {
  size_t count = 1;
  for (const Expr& operand : expr->operands) {
    count += count_terms(operand);
  }
  return count;
}

/// Each alias with its type. A line's id needs the type, and `typedef` lines come last.
std::map<std::string_view, std::string_view> types_by_alias(std::string_view text) {
  std::map<std::string_view, std::string_view> types;
  for (const std::string_view line : split(text, '\n')) {
    if (trim(line).starts_with("typedef")) {
      std::vector<std::string_view> words = split(trim(line), ' ');
      std::erase(words, "");
      if (words.size() >= 3) {
        types.emplace(words[2], words[1]);
      }
    }
  }
  return types;
}

/// An inferred line never names a variable that has a constant's name. In a hand-written line, the
/// point decides which is meant.
void fill_in_constants(Spec& spec) {
  const auto fill_in = [&](Node& name) {
    if (const auto found = spec.constants.find(name.path.text()); found != spec.constants.end()) {
      name = {.spelling = found->first, .integer = found->second, .offset = name.offset};
    }
  };
  for (std::vector<Invariant>* list : {&spec.invariants, &spec.rejected}) {
    for (Invariant& line : *list) {
      line.expr =
          line.written || spec.constants.empty() ? line.expr : change_variables(line.expr, fill_in);
    }
  }
}

class SpecReader {
public:
  explicit SpecReader(const std::string& path) { spec_.path = path; }

  Spec read(std::string_view text) {
    spec_lines_limit.require(static_cast<size_t>(std::ranges::count(text, '\n')), spec_.path);
    types_ = types_by_alias(text);
    for (const std::string_view line : split(text, '\n')) {
      ++number_;
      line_ = line;
      at_ = 0;
      try {
        spec_line_limit.require(line.size());
        read_line();
        if (const size_t comment = line_.find('#', at_); comment != std::string_view::npos) {
          add_line(place_ ? note_ : spec_.comment, trim(line_.substr(comment + 1)));
        }
      } catch (const ExprError& error) {
        throw Error("{}:{}:{}: {}", spec_.path, number_, error.offset() + 1, error.what());
      } catch (const Error& error) {
        throw Error("{}:{}: {}", spec_.path, number_, error.what());
      }
    }
    if (!has_version_) {
      throw Error("{}:1: the file is empty; a spec begins with 'tacit {}'", spec_.path,
                  spec_version);
    }
    add_line(spec_.comment, note_);
    apply_typedefs(spec_);
    fill_in_constants(spec_);
    return std::move(spec_);
  }

private:
  [[noreturn]] void fail(const std::string& cause) const { throw ExprError(word_at_, cause); }

  void skip_blanks() {
    word_at_ = at_ = std::min(line_.find_first_not_of(" \t", at_), line_.size());
  }

  std::string_view word() {
    skip_blanks();
    at_ = std::min(line_.find_first_of(" \t", at_), line_.size());
    return line_.substr(word_at_, at_ - word_at_);
  }

  /// A name, in quotes if it has to be, up to any comment.
  std::string rest() {
    skip_blanks();
    if (at_ < line_.size() && line_[at_] == '"') {
      return parse_quoted(line_, at_);
    }
    const std::string_view text = line_.substr(at_);
    const std::string_view name = trim(text.substr(0, std::min(text.find(" #"), text.find("\t#"))));
    if (name.empty()) {
      fail("a name is missing");
    }
    at_ += name.size();
    return std::string(name);
  }

  template <typename T>
  T number(std::string_view noun) {
    const std::optional<T> value = number_in<T>(word());
    if (!value) {
      fail(fmt::format("expected a number of {}", noun));
    }
    return *value;
  }

  double fraction(std::string_view name) {
    const std::optional<double> value = word() == name ? number_in<double>(word()) : std::nullopt;
    if (!value || !(*value >= 0 && *value <= 1)) {
      fail(fmt::format("expected '{}' and a fraction", name));
    }
    return *value;
  }

  void read_version(std::string_view keyword) {
    if (keyword != "tacit") {
      fail(fmt::format("this is not a spec, which begins with 'tacit {}'", spec_version));
    }
    const std::string_view version = word();
    spec_.version = number_in<unsigned>(version).value_or(0);
    if (spec_.version < 1 || spec_.version > spec_version) {
      fail(fmt::format("the spec has format {}, and this tacit reads formats 1 to {}",
                       quote(version, '\''), spec_version));
    }
    has_version_ = true;
  }

  void read_line() {
    const std::string_view keyword = word();
    if (keyword.empty() || keyword[0] == '#') {
      // Comments that begin with #: are tacit's own, and are written anew each time.
      at_ = keyword.starts_with("#:") ? line_.size() : word_at_;
      return;
    }
    if (!has_version_) {
      read_version(keyword);
    } else if (keyword == "runs") {
      spec_.runs = number<uint64_t>("runs");
    } else if (keyword == "sampled") {
      spec_.sampling = number<uint32_t>("calls");
    } else if (keyword == "edits") {
      spec_.edits = number<uint64_t>("edits");
    } else if (keyword == "weighed") {
      spec_.is_guided_by_mutants = true;
    } else if (keyword == "fault") {
      read_fault();
    } else if (keyword == "false-alarms") {
      spec_.false_alarms = {fraction("budget"), fraction("estimate"), fraction("upper")};
    } else if (is_one_of(keyword, "from reached source to-test known")) {
      read_provenance(keyword, spec_.provenance);
    } else if (keyword == "program") {
      place_ = {.kind = PointKind::program};
    } else if (keyword == "laws") {
      place_ = place_of_laws();
    } else if (keyword == "law") { // it may stand anywhere
      read_invariant(keyword, place_of_laws());
    } else if (is_one_of(keyword, "observed accepted rejected")) {
      read_marked(keyword);
    } else if (keyword == "typedef") {
      read_typedef();
    } else if (keyword == "constant") {
      read_constant();
    } else if (keyword == "type") {
      const std::string name = rest();
      place_ = {PointKind::object, types_.contains(name) ? std::string(types_.at(name)) : name};
    } else if (is_one_of(keyword, "function table")) {
      place_ = {keyword == "function" ? PointKind::entry : PointKind::table, rest()};
    } else if (!is_one_of(keyword, "file loop mark unsteady requires ensures modifies throws "
                                   "invariant order relation")) {
      fail(fmt::format(
          "unknown word {}; a line begins with function, type, table, program, requires, ensures, "
          "modifies, throws, invariant, order, relation, law, observed, accepted, rejected, loop, "
          "mark, file or unsteady",
          quote(keyword.substr(0, 40), '\'')));
    } else {
      read_within(keyword);
    }
  }

  /// `typedef node_tag Node`.
  void read_typedef() {
    const std::string type(word());
    const std::string alias(word());
    if (!types_.contains(alias) || types_.at(alias) != type || types_.contains(type) ||
        !spec_.typedefs.emplace(type, alias).second) {
      fail("expected a type and its other name, neither of which is on another typedef line");
    }
  }

  /// `constant MAX_DEPTH 64`.
  void read_constant() {
    const std::string name(word());
    const std::optional<int64_t> value = number_in<int64_t>(word());
    if (!value || spec_.constants.try_emplace(name, *value).first->second != *value) {
      fail("expected the name of a constant, and its one value as a decimal integer");
    }
  }

  /// `fault ID missed LINE,LINE queue_put: >= became >`.
  void read_fault() {
    Fault fault{std::string(word())};
    const std::string_view verdict = word();
    if (!is_one_of(verdict, "missed tested")) {
      fail("expected 'missed' or 'tested' after the id of a fault");
    }
    fault.is_missed = verdict == "missed";
    for (const std::string_view id : split(word(), ',')) {
      fault.lines.emplace_back(id);
    }
    fault.change = rest();
    spec_.faults.push_back(std::move(fault));
  }

  void read_provenance(std::string_view keyword, Provenance& provenance) {
    if (keyword == "from") {
      const auto runs = number<uint64_t>("runs");
      word(); // runs
      word(); // of
      provenance.programs[rest()] = runs;
    } else if (keyword == "reached") {
      Reached& reached = provenance.reached;
      for (const auto& [some, all] : {std::pair(&reached.functions, &reached.all_functions),
                                      {&reached.exits, &reached.all_exits}}) {
        *some = number<uint64_t>("functions or exits");
        if (word() == "of") {
          *all = number<uint64_t>("functions or exits");
          word();
        }
      }
    } else if (keyword == "known") {
      provenance.known.push_back(rest());
    } else {
      (keyword == "source" ? provenance.sources : provenance.to_test).push_back(rest());
    }
  }

  /// A reviewer may put a decision before a line that is marked as observed.
  void read_marked(std::string_view mark) {
    std::string_view next = word();
    const bool is_observed = mark == "observed" || next == "observed";
    next = mark != "observed" && is_observed ? word() : next;
    if (!is_one_of(next, "requires ensures modifies throws invariant order relation law")) {
      fail(fmt::format("expected requires, ensures, throws or invariant after '{}'", mark));
    }
    next == "law" ? read_invariant(next, place_of_laws()) : read_within(next);
    Invariant& invariant = spec_.invariants.back();
    invariant.enforced = invariant.accepted = mark == "accepted";
    if (mark == "rejected") {
      spec_.rejected.push_back(std::move(invariant));
      spec_.invariants.pop_back();
    }
  }

  void read_within(std::string_view keyword) {
    if (!place_ || is_law(*place_)) {
      fail("this line needs a function, type, table or program line above it");
    }
    Place& place = *place_;
    if (is_one_of(keyword, "file loop mark requires ensures modifies throws relation") &&
        !is_in_function(place.kind)) {
      fail(fmt::format("'{}' belongs under a function; write 'invariant' here", keyword));
    }
    if (keyword == "file") {
      place.file = rest();
    } else if (keyword == "loop" || keyword == "mark") {
      place.kind = keyword == "loop" ? PointKind::loop : PointKind::mark;
      place.label = rest();
    } else if (keyword == "unsteady") {
      spec_.unsteady.push_back({heading_of(place), Path::parse(rest())});
    } else {
      read_invariant(keyword, place);
    }
  }

  void read_invariant(std::string_view keyword, Place place) {
    if (keyword == "order" && place.kind != PointKind::object) {
      fail("'order' belongs under a type");
    } else if (is_one_of(keyword, "order relation")) {
      place = {keyword == "order" ? PointKind::order : PointKind::relation, place.owner,
               place.file};
    } else if (!is_one_of(keyword, "invariant law")) {
      place.kind = keyword == "requires" ? PointKind::entry
                   : keyword == "throws" ? PointKind::thrown
                                         : PointKind::exit;
      place.label.clear();
    } else if (place.kind == PointKind::entry) {
      fail("under a function, write requires or ensures, or put a loop or mark line first");
    }
    skip_blanks();
    Invariant invariant{.place = std::move(place),
                        .note = std::exchange(note_, {}),
                        .line = number_,
                        .column = at_ + 1};
    const std::string_view text = line_.substr(at_);
    try {
      const size_t comment = comment_start(text);
      const auto parse = keyword == "modifies" ? parse_modifies
                         : keyword == "law"    ? parse_law_line
                                               : parse_expr;
      invariant.expr = parse(text.substr(0, comment));
      read_comment(text.substr(comment), invariant);
    } catch (const ExprError& error) {
      throw ExprError(at_ + error.offset(), error.what());
    }
    at_ = line_.size();
    spec_terms_limit.require(terms_ += count_terms(invariant.expr));
    // A person has removed the word `observed`. If it is still there, or another mark is, that
    // decides instead.
    invariant.accepted = invariant.justification != Justification::supported;
    spec_.invariants.push_back(std::move(invariant));
  }

  Spec spec_;
  std::map<std::string_view, std::string_view> types_;
  bool has_version_ = false;
  std::optional<Place> place_;
  std::string note_; ///< for the next invariant
  std::string_view line_;
  size_t terms_ = 0;
  size_t number_ = 0;
  size_t at_ = 0;
  size_t word_at_ = 0;
};

} // namespace

Spec parse_spec(std::string_view text, const std::string& path) {
  return SpecReader(path).read(text);
}

Spec read_spec(const std::filesystem::path& path) {
  return parse_spec(read_text_file(path), path.string());
}

} // namespace tacit::spec

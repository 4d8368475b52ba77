#include "trace/model/path.h"

#include "base/among.h"
#include "base/text.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace tacit::trace {

using namespace base;

struct Path::Parts {
  std::string root;
  std::vector<Step> steps;
  std::vector<Path> ends;
  std::string text;
};

namespace {

using Move = Path::Move;
using Steps = std::vector<Path::Step>;

constexpr size_t max_steps = 64;

bool is_written_before(Move move) {
  return is_among(move, {Move::target, Move::address});
}

/// `index` goes into the first pair of brackets.
std::string print(std::string text, std::span<const Path::Step> steps, std::string_view index) {
  bool needs_parentheses = false;
  for (const auto& [move, name] : steps) {
    if (needs_parentheses && !is_written_before(move)) {
      text = "(" + text + ")";
    }
    needs_parentheses = is_written_before(move);
    switch (move) {
    case Move::field:
      text += "." + name;
      break;
    case Move::arrow:
      text += "->" + name;
      break;
    case Move::target:
      text.insert(0, "*");
      break;
    case Move::address:
      text.insert(0, "&");
      break;
    case Move::elements:
      text.append("[").append(std::exchange(index, "")).append("]");
      break;
    case Move::chain:
      text += "[->" + name + "]";
      break;
    case Move::subscript:
      text += "[" + name + "]";
      break;
    case Move::first:
      text += "[0]";
      break;
    }
  }
  return text;
}

/// Reads as much of a text as has the form of a path.
class Reader {
public:
  explicit Reader(std::string_view text) : rest_(text) {}

  bool accept(std::string_view token) {
    const bool is_next = rest_.starts_with(token);
    rest_.remove_prefix(is_next ? token.size() : 0);
    return is_next;
  }

  void read(std::string& root, Steps& steps, size_t depth = 0) {
    if (depth > max_steps) {
      return;
    }
    const bool is_target = accept("*");
    if (is_target || accept("&")) {
      read(root, steps, depth + 1);
      steps.push_back({is_target ? Move::target : Move::address});
      return;
    }
    if (accept("(")) {
      read(root, steps, depth + 1);
      accept(")");
    } else {
      root = name();
    }
    while (steps.size() < max_steps && read_step(steps)) {
    }
  }

private:
  /// It may have a template's arguments in it, and a method's empty parentheses.
  std::string name() {
    size_t size = 0;
    for (int depth = 0; size < rest_.size(); ++size) {
      const std::string_view next = rest_.substr(size);
      if (next.starts_with("()")) {
        ++size;
      } else if (next[0] == '<' || (next[0] == '>' && depth > 0)) {
        depth += next[0] == '<' ? 1 : -1;
      } else if (depth == 0 &&
                 (is_among(next[0], {'.', '[', ']', ')', ','}) || next.starts_with("->"))) {
        break;
      }
    }
    return std::string(std::exchange(rest_, rest_.substr(size)).substr(0, size));
  }

  /// Up to the bracket that closes one which was just read.
  std::string index() {
    size_t size = 0;
    for (int depth = 0; size < rest_.size() && (depth > 0 || rest_[size] != ']'); ++size) {
      depth += (rest_[size] == '[' ? 1 : 0) - (rest_[size] == ']' ? 1 : 0);
    }
    return std::string(std::exchange(rest_, rest_.substr(size)).substr(0, size));
  }

  bool read_step(Steps& steps) {
    if (accept("[]")) {
      steps.push_back({Move::elements});
    } else if (std::ranges::count(steps, Move::elements, &Path::Step::move) > 0 && accept("[0]")) {
      steps.push_back({Move::first});
    } else if (accept("[->")) {
      steps.push_back({Move::chain, name()});
      accept("]");
    } else if (accept("[")) {
      steps.push_back({Move::subscript, index()});
      accept("]");
    } else if (accept("->")) {
      steps.push_back({Move::arrow, name()});
    } else if (accept(".")) {
      steps.push_back({Move::field, name()});
    } else {
      return false;
    }
    return true;
  }

  std::string_view rest_;
};

} // namespace

Path Path::named(std::string root) {
  Path path;
  if (!root.empty()) {
    path.parts_ = std::make_shared<const Parts>(Parts{.root = root, .text = std::move(root)});
  }
  return path;
}

Path Path::parse(std::string_view text) {
  Reader reader(text);
  const auto read = [&] {
    std::string root;
    Steps steps;
    reader.read(root, steps);
    return named(std::move(root)).then(steps);
  };
  const bool is_distance = reader.accept("distance(");
  Path path = read();
  if (is_distance && reader.accept(", ")) {
    path = distance(path, read());
  }
  return path.text() == text ? path : named(std::string(text));
}

Path Path::distance(const Path& from, const Path& to) {
  Path path;
  path.parts_ = std::make_shared<const Parts>(
      Parts{.ends = {from, to}, .text = "distance(" + from.text() + ", " + to.text() + ")"});
  return path;
}

const Path::Parts& Path::parts() const {
  static const Parts none;
  return empty() ? none : *parts_;
}

Path Path::then(std::span<const Step> steps) const {
  if (steps.empty()) {
    return *this;
  }
  Parts longer{.root = ends().empty() ? root() : text(), .steps = parts().steps};
  longer.steps.insert(longer.steps.end(), steps.begin(), steps.end());
  longer.text = print(longer.root, longer.steps, "");
  Path path;
  path.parts_ = std::make_shared<const Parts>(std::move(longer));
  return path;
}

Path Path::then(Move move, std::string name) const {
  const Step step{move, std::move(name)};
  return then({&step, 1});
}

Path Path::rerooted(const std::function<Path(const std::string&)>& start) const {
  if (!ends().empty()) {
    return distance(ends()[0].rerooted(start), ends()[1].rerooted(start));
  }
  return empty() ? *this : start(root()).then(steps());
}

Path Path::within(const Path& prefix) const {
  if (prefix.steps().empty()) {
    return *this;
  }
  const Path object = prefix.first_steps(prefix.steps().size() - 1);
  return rerooted(
      [&](const std::string& field) { return object.then(prefix.steps().back().move, field); });
}

std::optional<Path> Path::below(const Path& prefix) const {
  const size_t count = prefix.steps().size();
  if (count == 0) {
    return *this;
  }
  if (root() != prefix.root() || steps().size() < count ||
      !std::ranges::equal(steps().first(count - 1), prefix.steps().first(count - 1)) ||
      steps()[count - 1].move != prefix.steps().back().move) {
    return std::nullopt;
  }
  return named(steps()[count - 1].name).then(steps().subspan(count));
}

Path Path::first_steps(size_t count) const {
  return named(root()).then(steps().first(count));
}

Path Path::container() const {
  return ends_with(Move::elements) ? first_steps(steps().size() - 1) : *this;
}

const std::string& Path::root() const {
  return parts().root;
}

std::span<const Path::Step> Path::steps() const {
  return parts().steps;
}

std::span<const Path> Path::ends() const {
  return parts().ends;
}

bool Path::has(Move move) const {
  return std::ranges::count(steps(), move, &Step::move) > 0;
}

bool Path::has_fields() const {
  return has(Move::field) || has(Move::arrow) || has(Move::chain) ||
         std::ranges::any_of(ends(), &Path::has_fields);
}

const std::string& Path::text() const {
  return parts().text;
}

std::string Path::text_at(std::string_view index) const {
  return print(root(), steps(), index);
}

size_t Path::bytes() const {
  size_t total = empty() ? 0 : sizeof(Parts) + 2 * text().size() + steps().size_bytes();
  for (const Path& end : ends()) {
    total += end.bytes();
  }
  return total;
}

Path self_prefix() {
  return Path::named(std::string(self_root)).then(Move::arrow);
}

Path as_global(const Path& path) {
  return path.rerooted([](const std::string& root) { return Path::named("::" + root); });
}

std::string global_of(const Path& path) {
  const std::string& root = path.ends().empty() ? path.root() : path.ends()[0].root();
  return root.starts_with("::") ? root.substr(2) : root;
}

bool covers(const Path& outer, const Path& inner) {
  if (!inner.ends().empty()) {
    return covers(outer, inner.ends()[0]) || covers(outer, inner.ends()[1]);
  }
  const auto names_in = [](const Path& path) {
    std::vector<std::string_view> names{path.root()};
    for (const auto& [move, name] : path.steps()) {
      if (move != Move::field) {
        names.emplace_back("*");
      }
      if (is_among(move, {Move::field, Move::arrow})) {
        names.emplace_back(name);
      }
    }
    return names;
  };
  const std::vector<std::string_view> start = names_in(outer);
  const std::vector<std::string_view> whole = names_in(inner);
  return std::ranges::mismatch(start, whole).in1 == start.end();
}

} // namespace tacit::trace

#include "tests/unit/tables.h"

#include "base/files.h"
#include "trace/model/in_order.h"
#include "trace/sources.h"

#include <unistd.h>

namespace tacit {

PointPtr point_of(const std::vector<std::string>& names) {
  const bool is_exit = std::ranges::any_of(
      names, [](const std::string& name) { return name.ends_with("return") || name[0] == '@'; });
  Point point{.kind = is_exit ? PointKind::exit : PointKind::table,
              .owner = is_exit ? "f()" : "rows"};
  for (const std::string& name : names) {
    const std::string marks = name.substr(0, name.find_first_not_of("$~&+@"));
    const auto has = [&](char mark) { return marks.find(mark) != std::string::npos; };
    Variable variable{.path = Path::parse(name.substr(marks.size())),
                      .kind = has('$')   ? Kind::character
                              : has('~') ? Kind::real
                              : has('&') ? Kind::pointer
                                         : Kind::integer,
                      .shape = has('$')               ? Shape::text
                               : name.ends_with("[]") ? Shape::sequence
                                                      : Shape::scalar,
                      .origin = name.ends_with("return") ? Origin::result : Origin::parameter,
                      .is_signed = !has('+'),
                      .original = has('@')};
    variable.by_value = is_exit && !has('@') && variable.origin == Origin::parameter &&
                        std::ranges::count(names, "@" + name) == 0;
    point.variables.push_back(variable);
  }
  if (is_exit) {
    point.variables.push_back(site_variable());
  }
  return share(point);
}

Block block_of(const Point& point, const std::vector<Row>& rows) {
  Block block{.columns = std::vector<Column>(point.variables.size())};
  for (const Row& row : rows) {
    block.events.push_back({.order = block.rows()});
    for (size_t i = 0; i < block.columns.size(); ++i) {
      const Cell value = i < row.size() ? row[i] : cell(0);
      const std::vector<int64_t> elements = value.value_or(std::vector<int64_t>());
      Column& column = block.columns[i];
      if (point.variables[i].is_sequence()) {
        column.begin_sequence(value ? Presence::present : Presence::missing, std::ssize(elements));
        column.elements.insert(column.elements.end(), elements.begin(), elements.end());
      } else {
        column.add_scalar(value ? std::optional(elements[0]) : std::nullopt);
      }
    }
  }
  return block;
}

Trace::Trace(const std::vector<std::string>& names, const std::function<Row(Random&)>& make_row,
             size_t count, size_t rows, uint64_t seed)
    : point(point_of(names)), runs(count, std::vector<Row>(rows)) {
  Random rng(seed);
  for (std::vector<Row>& run : runs) {
    std::ranges::generate(run, [&] { return make_row(rng); });
  }
}

void Trace::read(const MakeConsumer& make_consumer) const {
  constexpr ptrdiff_t block_rows = 500;
  for (size_t i = 0; i < runs.size(); ++i) {
    const std::unique_ptr<RunConsumer> consumer = make_consumer();
    for (ptrdiff_t at = 0; at < std::ssize(runs[i]); at += block_rows) {
      consumer->add(point, block_of(*point, {runs[i].begin() + at,
                                             runs[i].begin() +
                                                 std::min(at + block_rows, std::ssize(runs[i]))}));
    }
    consumer->finish({.name = std::to_string(i), .position = {i, 0}});
  }
}

Spec Trace::infer(const InferSettings& settings) const {
  Evidence evidence;
  read(evidence.consumer());
  return tacit::infer(evidence, settings).spec;
}

size_t Trace::alarms(const Spec& spec, bool strict) const {
  const Spec stored = parse_spec(print_spec(spec), "spec");
  Checker checker(stored, strict);
  read(checker.consumer());
  const Report report = checker.report();
  EXPECT_TRUE(report.stale.empty()) << report.stale[0].cause;
  return report.runs_with(Verdict::violation);
}

testing::AssertionResult Trace::gives(std::string_view claim) const {
  const Spec spec = infer();
  if (Prover().implies(claims_at(Lines(spec), place_of(*point), *point).exprs,
                       bind_condition(parse_expr(claim), *point))) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << claim << " does not follow from\n"
                                     << print_spec(spec, false);
}

ScratchFile::ScratchFile(const std::string& name, std::string_view contents)
    : path_(folder_.path() / name) {
  replace_file(path_, contents);
}

std::string samples_in(const std::vector<std::string>& paths,
                       const std::function<bool(const Frame&)>& wants_call) {
  std::string text;
  const Sources sources(paths);
  const auto describe = [&](const Sample& sample) {
    text += place_of(*sample.point).describe() + ":";
    for (size_t i = 0; i < sample.point->variables.size(); ++i) {
      const Variable& variable = sample.point->variables[i];
      if (!variable.hidden) {
        text += fmt::format(" {}{}={}", variable.original ? "@" : "", variable.path.text(),
                            print_value(variable, sample.block.columns[i], sample.row));
      }
    }
    text += "\n";
  };
  for (size_t i = 0; i < sources.size(); ++i) {
    sources.read(i, [&] {
      return in_order(describe, [&](const Run& /*run*/) { text += "--\n"; }, {}, wants_call);
    });
  }
  return text;
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

} // namespace tacit

// How many of the lines that Daikon prints for a corpus follow from tacit's --all spec, and how
// long tacit's default spec is beside them.
//   daikon-coverage CORPUS [--list]      --list prints each line that is missed
#include "base/files.h"
#include "base/parallel.h"
#include "base/text.h"
#include "benchmarks/daikon_lines.h"
#include "checker/diff/claims.h"
#include "inference/infer.h"
#include "spec/expr/binder.h"
#include "spec/logic/evaluator.h"
#include "spec/logic/prover.h"
#include "trace/sources.h"

#include "inference/evidence/samples.h"
#include "spec/expr/printer.h"

#include <algorithm>
#include <unordered_set>

namespace tacit {

using namespace base;
using namespace checker;
using namespace inference;
using namespace spec;
using namespace trace;

namespace {

namespace fs = std::filesystem;

struct Section {
  Place place;
  std::vector<std::string> lines;
  std::vector<std::pair<std::string, std::string>> missed; ///< why, and the line
};

std::vector<Section> read_sections(const fs::path& path) {
  std::vector<Section> sections;
  const std::string text = read_text_file(path);
  for (const std::string_view line : split(text, '\n')) {
    if (const size_t tag = line.find(":::");
        line.ends_with(":::ENTER") || line.ends_with(":::EXIT")) {
      const size_t start = line.starts_with("..") ? 2 : 0;
      sections.push_back({{line.ends_with("ENTER") ? PointKind::entry : PointKind::exit,
                           std::string(line.substr(start, tag - start))}});
    } else if (!sections.empty() && !line.empty() && !line.starts_with("====") &&
               line != "Exiting Daikon." && !fixes_an_address(std::string(line))) {
      sections.back().lines.emplace_back(line);
    }
  }
  return sections;
}

/// The variables and derived values that an expression speaks of.
void collect_terms(const Expr& expr, std::set<std::string>& terms) {
  if (expr->op == Op::variable || expr->op == Op::element) {
    terms.insert(print(expr));
  }
  for (const Expr& operand : expr->operands) {
    collect_terms(operand, terms);
  }
}

/// A spec's claims at one point. There are too many for one query, so each goal gets those about
/// its own terms, and about the terms that the spec says are equal to them.
class Premises {
public:
  explicit Premises(const Claims& claims) {
    for (const Expr& claim : claims.exprs) {
      if (claim->op != Op::implies && known_.insert(claim).second) {
        Entry& entry = entries_.emplace_back(Entry{claim});
        collect_terms(claim, entry.terms);
        for (const std::string& term : entry.terms) {
          by_term_[term].push_back(entries_.size() - 1);
        }
      }
    }
  }

  bool imply(const Expr& goal, const Point& point, Prover& prover) {
    std::set<std::string> terms;
    collect_terms(goal, terms);
    // What is said of a first element may be all there is to say of a sequence.
    for (const size_t column : columns_of(goal)) {
      if (const Expr whole = variable_at(point, column); whole->is_sequence) {
        terms.insert(print(make(Op::element, {whole, integer(0)})));
      }
    }
    std::vector<Expr> chosen = type_facts(point, goal);
    std::set<size_t> used;
    constexpr int rounds = 4;
    for (int round = 0; round < rounds && !known_.contains(goal); ++round) {
      for (const size_t index : about(terms, false)) {
        if (used.insert(index).second) {
          chosen.push_back(entries_[index].claim);
        }
      }
      if (prover.implies_from_all(chosen, goal)) {
        return true;
      }
      for (const size_t index : about(terms, true)) {
        terms.insert(entries_[index].terms.begin(), entries_[index].terms.end());
        for (const Expr& side : entries_[index].claim->operands) {
          if (side->is_sequence) {
            terms.insert(print(make(Op::element, {side, integer(0)})));
          }
        }
      }
    }
    return known_.contains(goal);
  }

private:
  struct Entry {
    Expr claim;
    std::set<std::string> terms;
  };

  /// The claims about these terms alone, or the equalities that give one of them another name.
  std::set<size_t> about(const std::set<std::string>& terms, bool equalities) {
    std::set<size_t> found;
    for (const std::string& term : terms) {
      for (const size_t index : by_term_[term]) {
        const Entry& entry = entries_[index];
        const auto is_known = [&](const Expr& side) {
          std::set<std::string> own;
          collect_terms(side, own);
          return !own.empty() && side->op != Op::remainder && std::ranges::includes(terms, own);
        };
        const std::vector<Expr>& sides = entry.claim->operands;
        if (equalities ? entry.claim->op == Op::equal &&
                             (is_known(sides[1]) || (is_known(sides[0]) && sides[1]->original))
                       : std::ranges::includes(terms, entry.terms)) {
          found.insert(index);
        }
      }
    }
    return found;
  }

  std::vector<Entry> entries_;
  ExprSet known_;
  std::map<std::string, std::vector<size_t>> by_term_;
};

void prove_section(Section& section, const Spec& spec, const Samples& samples) {
  const Point& point = *samples.point;
  Premises premises(claims_at(Lines(spec), section.place, point));
  Prover prover;
  for (const std::string& line : section.lines) {
    const Expr goal = parse_and_bind(translate_daikon_line(line), point);
    if (goal == nullptr) {
      section.missed.emplace_back("not translated", line);
    } else if (!premises.imply(goal, point, prover)) {
      const std::vector<Truth> truths = evaluate_condition(goal, samples.block);
      section.missed.emplace_back(
          std::ranges::count(truths, Truth::violated) > 0 ? "false in a training sample"
          : std::ranges::count(truths, Truth::held) == 0  ? "tested by no sample"
                                                          : "not proved",
          line);
    }
  }
}

struct Counts {
  size_t daikon = 0;
  size_t missed = 0;
  size_t lines = 0;
  size_t claims = 0;

  void print(const std::string& name) const {
    fmt::print("| {} | {} | {} ({:.1f}%) | {} | {} |\n", name, daikon, daikon - missed,
               100.0 * static_cast<double>(daikon - missed) / static_cast<double>(daikon), lines,
               claims);
  }
};

Counts measure(const fs::path& program, std::map<std::string, std::vector<std::string>>& misses) {
  Evidence evidence(true);
  Sources({program / "program.decls", program / "train"}).read_all(evidence.consumer());
  Counts counts;
  for (const Invariant& invariant : infer(evidence, {}).spec.invariants) {
    ++counts.lines;
    counts.claims += simple_claims(invariant.expr).size();
  }
  const Spec all = infer(evidence, {.all = true}).spec;
  const auto places = evidence.places();
  std::vector<Section> sections = read_sections(program / "daikon-invariants.txt");
  parallel_for(sections.size(), [&](size_t i) {
    prove_section(sections[i], all, gather(places.at(sections[i].place), evidence.runs()));
  });
  for (const Section& section : sections) {
    counts.daikon += section.lines.size();
    counts.missed += section.missed.size();
    for (const auto& [why, line] : section.missed) {
      misses[why + ": " + kind_of_line(line)].push_back(section.place.describe() + ": " + line);
    }
  }
  return counts;
}

void report(const fs::path& corpus, bool lists) {
  std::set<fs::path> programs;
  for (const fs::directory_entry& entry : fs::directory_iterator(corpus)) {
    if (fs::exists(entry.path() / "daikon-invariants.txt")) {
      programs.insert(entry.path());
    }
  }
  fmt::print("| program | Daikon's lines | follow from `--all` | default lines | unfolded |\n| --- "
             "| --- | --- | --- | --- |\n");
  std::map<std::string, std::vector<std::string>> misses;
  Counts total;
  for (const fs::path& program : programs) {
    const Counts counts = measure(program, misses);
    counts.print(program.filename());
    total = {total.daikon + counts.daikon, total.missed + counts.missed, total.lines + counts.lines,
             total.claims + counts.claims};
  }
  total.print("all");
  for (const auto& [kind, lines] : misses) {
    fmt::print("{:5} {}\n{}", lines.size(), kind,
               lists ? "        " + join(lines, "\n        ") + "\n" : "");
  }
}

} // namespace
} // namespace tacit

int main(int argc, char** argv) {
  try {
    if (argc < 2) {
      throw tacit::base::Error("usage: daikon-coverage CORPUS [--list]");
    }
    tacit::report(argv[1], argc > 2);
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "daikon-coverage: {}\n", error.what());
    return 2;
  }
}

// Preconditions become asserts after the opening brace. So do postconditions before a function's
// only exit. Where it has several, they go into one macro that takes the place of each `return`.
#include "annotate/c_expression.h"
#include "base/text.h"
#include "spec/expr/parser.h"

#include <fmt/format.h>

#include <algorithm>

namespace tacit::annotate {

using namespace instrumenter;
using namespace trace;

namespace {

class AssertWriter {
public:
  explicit AssertWriter(const FunctionText& function) : function_(function) {
    // The pointers that the function needs: with one of them null it would crash anyway, or no
    // caller passes null.
    for (const std::string& text : function.schema.footprint.needs) {
      if (const spec::Expr need = spec::try_parse(text); need != nullptr && says_non_null(need)) {
        needed_.insert(need->operands[0]->path);
      }
    }
  }

  void add(Claim& claim) {
    const bool is_entry = claim.point->kind == PointKind::entry;
    claim.skip_reason =
        !function_.no_code.empty() || is_entry ? function_.no_code : function_.no_exit_code;
    try {
      if (claim.skip_reason.empty()) {
        const Condition condition = condition_for(claim);
        has_only_optional_ = has_only_optional_ && claim.is_optional;
        (is_entry ? on_entry_ : on_exit_)
            .push_back({fmt::format("assert({});", condition.text), {claim.number}});
        for (const std::string& each : condition.snapshots) {
          users_[each].push_back(claim.number);
        }
        if (is_entry && says_non_null(claim.expr)) {
          non_null_.insert(claim.expr->operands[0]->path);
        }
      }
    } catch (const Inexpressible& cause) {
      claim.skip_reason = cause.what();
    }
  }

  bool write(Edits& edits) {
    std::vector<AddedLine> lines = on_entry_;
    for (const auto& [value, claims] : users_) {
      const auto& [name, type] = snapshots_[value];
      // The cast keeps a build with NDEBUG from warning that it is unused.
      lines.push_back({fmt::format("{0}{1}{2} = {3}; (void){2};", type,
                                   type.ends_with('*') ? "" : " ", name, value),
                       claims});
    }
    const bool needs_macro = !on_exit_.empty() && !function_.only_exit;
    if (needs_macro) {
      write_exits(lines, edits);
    }
    if (!lines.empty()) {
      edits.add_in_body(function_.body,
                        has_only_optional_ ? function_.after_declarations : function_.body, lines);
    }
    if (needs_macro && function_.reaches_end) {
      edits.add_at_end(function_.body, function_.end, {{fmt::format("{}();", return_macro)}});
    } else if (!on_exit_.empty() && function_.only_exit) {
      edits.add_at_end(function_.body, *function_.only_exit, on_exit_);
    }
    return !lines.empty() || !on_exit_.empty();
  }

private:
  Condition condition_for(const Claim& claim) {
    if (!claim.is_optional) {
      return write_condition(claim, function_, non_null_, snapshots_);
    }
    std::set<Path> non_null = needed_;
    non_null.insert(non_null_.begin(), non_null_.end());
    Snapshots snapshots;
    Condition condition = write_condition(claim, function_, non_null, snapshots);
    constexpr size_t fits_on_a_line = 80;
    if (!snapshots.empty() || condition.text.size() > fits_on_a_line ||
        (claim.point->kind == PointKind::exit && !function_.only_exit)) {
      throw Inexpressible("it takes more than an assert");
    }
    return condition;
  }

  void write_exits(std::vector<AddedLine>& lines, Edits& edits) const {
    std::vector<size_t> all(on_exit_.size());
    std::ranges::transform(on_exit_, all.begin(),
                           [](const AddedLine& each) { return each.claims[0]; });
    const bool is_void = function_.result.empty();
    lines.push_back({fmt::format("#undef {}", return_macro)});
    lines.push_back({fmt::format("#define {}(...) do {{ \\", return_macro)});
    lines.push_back(
        {is_void ? "  __VA_ARGS__; \\" : fmt::format("  {} = (__VA_ARGS__); \\", function_.result),
         all});
    for (const AddedLine& each : on_exit_) {
      lines.push_back({fmt::format("  {} \\", each.text), each.claims});
    }
    lines.push_back({is_void ? "  return; \\" : "  return tacit_result; \\", all});
    lines.push_back({"} while (0)"});
    for (const auto& [keyword, end] : function_.returns) {
      edits.replace_return(keyword, end, all);
    }
  }

  const FunctionText& function_;
  std::set<Path> needed_;
  std::set<Path> non_null_;
  bool has_only_optional_ = true;
  Snapshots snapshots_;
  std::map<std::string, std::vector<size_t>> users_; ///< of each snapshot
  std::vector<AddedLine> on_entry_;
  std::vector<AddedLine> on_exit_;
};

} // namespace

bool add_asserts(const FunctionText& function, std::span<Claim> claims, Edits& edits) {
  AssertWriter writer(function);
  for (Claim& claim : claims) {
    if (claim.skip_reason.empty()) {
      writer.add(claim);
    }
  }
  return writer.write(edits);
}

bool add_type_check(const FunctionText& function, const ObjectUse& object, std::span<Claim> claims,
                    Edits& edits) {
  std::string name = object.alias.empty() ? object.type : object.alias;
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  const std::string& signature = function.schema.signature;
  const std::string_view parameters =
      std::string_view(signature).substr(function_name(signature).size() + 1);
  std::vector<AddedLine> lines;
  for (const std::string_view parameter :
       base::split(parameters.substr(0, parameters.rfind(')')), ',')) {
    if (parameter.ends_with("*" + object.address.text())) {
      lines.push_back(
          {fmt::format("__attribute__((unused)) static inline void tacit_check_{}({}) {{", name,
                       base::trim(parameter))});
      lines.push_back({fmt::format("  (void){};", object.address.text())});
    }
  }
  const size_t opening = lines.size();
  for (Claim& claim : claims) {
    try {
      claim.skip_reason =
          opening == 0 ? "no function takes a plain pointer to its type" : claim.skip_reason;
      if (Snapshots none; claim.skip_reason.empty()) {
        lines.push_back({fmt::format("  assert({});",
                                     write_condition(claim, function, {object.address}, none).text),
                         {claim.number}});
        lines[0].claims.push_back(claim.number);
      }
    } catch (const Inexpressible& cause) {
      claim.skip_reason = cause.what();
    }
  }
  if (lines.size() == opening) {
    return false;
  }
  lines.push_back({"}"});
  edits.add_above(function.begin, lines);
  return true;
}

} // namespace tacit::annotate

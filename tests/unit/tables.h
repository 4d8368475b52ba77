// Small traces for tests, made row by row.
#pragma once

#include "base/scratch_folder.h"
#include "checker/checker.h"
#include "checker/diff/claims.h"
#include "inference/infer.h"
#include "spec/expr/binder.h"
#include "spec/expr/printer.h"
#include "spec/file/spec_file.h"
#include "spec/logic/prover.h"

#include <gtest/gtest.h>

#include <random>

namespace tacit {

using namespace analysis;
using namespace base;
using namespace checker;
using namespace inference;
using namespace spec;
using namespace trace;

/// A scalar is a list of one. An empty optional is a missing value.
using Cell = std::optional<std::vector<int64_t>>;
using Row = std::vector<Cell>;

inline Cell cell(int64_t value) {
  return std::vector{value};
}

inline Cell text_cell(std::string_view text) {
  return std::vector<int64_t>(text.begin(), text.end());
}

/// Seeded, and the same with every standard library.
class Random {
public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  int64_t operator()(int64_t least, int64_t greatest) {
    return least + static_cast<int64_t>(engine_() % static_cast<uint64_t>(greatest - least + 1));
  }

  std::vector<int64_t> list(int64_t size, int64_t least, int64_t greatest) {
    std::vector<int64_t> values(static_cast<size_t>(size));
    std::ranges::generate(values, [&] { return (*this)(least, greatest); });
    return values;
  }

private:
  std::mt19937_64 engine_;
};

/// Names say the rest: `a[]` is a sequence, `$s` a string, `~x` a real, `&p` a pointer, `+u`
/// unsigned, and `@x` a value on entry. With a `return` or an `@`, the point is an exit.
PointPtr point_of(const std::vector<std::string>& names);
Block block_of(const Point& point, const std::vector<Row>& rows);

struct Trace {
  PointPtr point;
  std::vector<std::vector<Row>> runs;

  /// `count` runs of `rows` rows each.
  Trace(const std::vector<std::string>& names, const std::function<Row(Random&)>& make_row,
        size_t count = 150, size_t rows = 1, uint64_t seed = 1);

  void read(const MakeConsumer& make_consumer) const;
  [[nodiscard]] Spec infer(const InferSettings& settings = {}) const;
  /// The runs that break the spec, after a round trip through its text.
  [[nodiscard]] size_t alarms(const Spec& spec, bool strict) const;
  /// Whether the default spec implies the claim.
  [[nodiscard]] testing::AssertionResult gives(std::string_view claim) const;
  [[nodiscard]] std::string spec_text() const { return print_spec(infer(), false); }
};

/// A file that is removed with this object.
class ScratchFile {
public:
  ScratchFile(const std::string& name, std::string_view contents);

  [[nodiscard]] std::string path() const { return path_; }

private:
  base::ScratchFolder folder_;
  std::filesystem::path path_;
};

/// Each sample of each run, as text.
std::string samples_in(const std::vector<std::string>& paths,
                       const std::function<bool(const Frame&)>& wants_call = {});
/// The message of the Error that `action` throws.
std::string error_of(const std::function<void()>& action);

} // namespace tacit

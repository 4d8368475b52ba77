#include "inference/evidence/packed_rows.h"
#include "tests/unit/tables.h"

namespace tacit {
namespace {

TEST(PackedRows, ATableNumbersEachRowOnceInTheOrderThatTheyCame) {
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    Random rng(seed);
    RowTable table;
    std::vector<std::string> known;
    for (int i = 0; i < 200; ++i) {
      const std::string row(static_cast<size_t>(rng(0, 3)),
                            static_cast<char>(rng(0, static_cast<int64_t>(seed))));
      const auto place = std::ranges::find(known, row) - known.begin();
      if (place == std::ssize(known)) {
        known.push_back(row);
      }
      ASSERT_EQ(table.add(row), place);
    }
    EXPECT_TRUE(std::ranges::equal(table.all(), known));
  }
}

TEST(PackedRows, KeepValuesAndWhichAddressesAreEqual) {
  const PointPtr point = point_of({"x", "a[]", "&p", "&all[]"});
  Random rng(1);
  std::vector<Row> rows;
  rows.reserve(100);
  for (int i = 0; i < 100; ++i) {
    rows.push_back({rng(0, 5) == 0 ? Cell() : cell(rng(-70'000, 70'000)),
                    rng.list(rng(0, 40), -300, 300), cell(rng(0, 90)),
                    rng.list(rng(0, 80), 0, 90)});
  }
  const Block block = block_of(*point, rows);
  RowTable table;
  for (size_t row = 0; row < rows.size(); ++row) {
    table.add(pack_row(*point, block, row));
  }
  RowUnpacker unpacker(*point);
  std::ranges::for_each(table.all(), [&](std::string_view row) { unpacker.add(row); });
  const Block back = unpacker.take();

  const auto equal_addresses = [](const Block& in, size_t row) {
    std::vector<int64_t> all{0, in.columns[2].values[row]};
    std::ranges::copy(in.columns[3].sequence(row), std::back_inserter(all));
    std::vector<ptrdiff_t> firsts(all.size());
    std::ranges::transform(all, firsts.begin(), [&](int64_t each) {
      return std::ranges::find(all, each) - all.begin();
    });
    return firsts;
  };
  ASSERT_EQ(back.rows(), rows.size());
  EXPECT_EQ(back.columns[0].values, block.columns[0].values);
  EXPECT_EQ(back.columns[0].presence, block.columns[0].presence);
  for (size_t row = 0; row < rows.size(); ++row) {
    EXPECT_TRUE(std::ranges::equal(back.columns[1].sequence(row), block.columns[1].sequence(row)));
    EXPECT_EQ(equal_addresses(back, row), equal_addresses(block, row));
  }
}

} // namespace
} // namespace tacit

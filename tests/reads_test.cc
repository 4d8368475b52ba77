// The runtime's reads, on memory that each test lays out. No read may crash, whatever it is given.
#include "runtime/record/call_key.h"
#include "runtime/record/sampler.h"

#include <gtest/gtest.h>

#include <memory>
#include <random>

#include <sys/mman.h>

namespace tacit::runtime {
namespace {

using abi::Op;
using abi::Presence;
using abi::Step;

struct Elements {
  Presence presence;
  uint64_t size = 0;
  std::vector<uint64_t> values;
  bool operator==(const Elements&) const = default;
};

const Elements missing{Presence::missing};

Elements present(std::vector<uint64_t> values) {
  return {Presence::present, values.size(), std::move(values)};
}

struct Node {
  int32_t key;
  Node* next;
};

/// A heap of a few pages, followed by one that cannot be read.
class Reads : public testing::Test {
protected:
  static constexpr size_t heap_bytes = 64 * page_bytes;
  static constexpr size_t max_elements = 100;

  static void SetUpTestSuite() { ASSERT_TRUE(start_shadow()); }

  void SetUp() override {
    heap_ = static_cast<uint8_t*>(mmap(nullptr, heap_bytes + page_bytes, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    ASSERT_EQ(mprotect(heap_end(), page_bytes, PROT_NONE), 0);
  }

  void TearDown() override {
    mark_block(address_of(heap_), heap_bytes, Region::unknown, 0);
    munmap(heap_, heap_bytes + page_bytes);
  }

  [[nodiscard]] uint8_t* heap_end() const { return heap_ + heap_bytes; }

  /// Painted, as malloc leaves it while recording.
  template <typename T>
  T* allocate(size_t count = 1) {
    uint8_t* block = heap_ + used_;
    used_ += __builtin_align_up(count * sizeof(T) + 1, abi::granule);
    std::fill_n(block, count * sizeof(T), abi::paint);
    mark_block(address_of(block), count * sizeof(T), Region::heap, ++allocations_);
    return reinterpret_cast<T*>(block);
  }

  std::vector<Node*> make_list(size_t count) {
    std::vector<Node*> nodes(count);
    std::ranges::generate(nodes, [&] { return allocate<Node>(); });
    for (size_t i = 0; i < count; ++i) {
      *nodes[i] = {static_cast<int32_t>(i), i + 1 < count ? nodes[i + 1] : nullptr};
    }
    return nodes;
  }

  /// The value that the last step gives.
  std::optional<uint64_t> scalar(const std::vector<Step>& steps, const void* frame) {
    run(steps, frame);
    return row_[sizeof(uint64_t)] == static_cast<uint8_t>(Presence::present)
               ? std::optional(load<uint64_t>(row_.data()))
               : std::nullopt;
  }

  Elements sequence(const Step& step, const void* frame) {
    run({step}, frame);
    const uint8_t* in = &row_[part_bytes];
    Elements read{static_cast<Presence>(row_[sizeof(uint64_t)]), load<uint64_t>(row_.data())};
    for (size_t i = 0; read.presence == Presence::present && i < read.size; ++i) {
      read.values.push_back(load_unsigned(in + i * step.width, step.width));
    }
    return read;
  }

  std::optional<uint64_t> int_behind(const void* pointer) {
    return scalar({{.op = Op::follow, .target = 1, .stride = sizeof(int32_t)},
                   {.flags = abi::may_be_painted, .base = 1, .width = sizeof(int32_t)}},
                  static_cast<const void*>(&pointer));
  }

  Elements ints(const int32_t* first, int64_t count) {
    const std::array frame{address_of(first), static_cast<uintptr_t>(count)};
    return sequence({.op = Op::counted,
                     .flags = abi::may_be_painted | abi::other_is_signed,
                     .width = sizeof(int32_t),
                     .other_width = sizeof count,
                     .other_offset = sizeof(uintptr_t),
                     .stride = sizeof(int32_t)},
                    frame.data());
  }

  Elements text(const void* first) {
    return sequence(
        {.op = Op::extent, .flags = abi::ends_at_nul | abi::is_text, .width = 1, .stride = 1},
        static_cast<const void*>(&first));
  }

  Elements keys(const Node* first) {
    return sequence({.op = Op::linked,
                     .flags = abi::may_be_painted,
                     .width = sizeof(Node::key),
                     .other_offset = offsetof(Node, next),
                     .stride = sizeof(Node)},
                    static_cast<const void*>(&first));
  }

private:
  static constexpr size_t part_bytes = abi::words_in_part(1) * sizeof(uint64_t);

  void run(const std::vector<Step>& steps, const void* frame) {
    memory_->begin(address_of(__builtin_frame_address(0)));
    PlainRow row(row_.data(), 1);
    write_sample(steps, frame, &row_[part_bytes],
                 {*memory_, {max_elements, &row_[row_.size() / 2]}}, row);
  }

  std::unique_ptr<Memory> memory_ = std::make_unique<Memory>();
  std::array<uint8_t, 4096> row_{};
  uint8_t* heap_ = nullptr;
  size_t used_ = 0;
  uint16_t allocations_ = 0;
};

TEST_F(Reads, AValueIsMissingUntilItIsSetAndOnceItIsFreed) {
  auto* value = allocate<int32_t>();
  EXPECT_EQ(int_behind(value), std::nullopt);
  *value = 42;
  EXPECT_EQ(int_behind(value), 42U);
  mark_block(address_of(value), sizeof *value, Region::freed, 1);
  EXPECT_EQ(int_behind(value), std::nullopt);
}

TEST_F(Reads, AWildPointerGivesNoValue) {
  EXPECT_EQ(int_behind(nullptr), std::nullopt);
  EXPECT_EQ(int_behind(heap_end()), std::nullopt);
  EXPECT_EQ(int_behind(heap_end() - 2), std::nullopt);
  EXPECT_EQ(int_behind(heap_end() - sizeof(int32_t)), 0U);
  std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed): a test must repeat
  for (int trial = 0; trial < 1000; ++trial) {
    const void* wild = at_address(random() | uint64_t{1} << 63U);
    EXPECT_EQ(int_behind(wild), std::nullopt);
    EXPECT_EQ(text(wild), missing);
    EXPECT_EQ(keys(static_cast<const Node*>(wild)), missing);
  }
}

TEST_F(Reads, EachAddressOfABlockKnowsWhereTheBlockEnds) {
  std::mt19937 random(2); // NOLINT(bugprone-random-generator-seed): a test must repeat
  for (uint16_t allocation = 1; allocation <= 16; ++allocation) {
    const size_t size = 1 + random() % (3 * page_bytes);
    const uint8_t* first = allocate<uint8_t>(size);
    for (size_t offset = 0; offset < size; offset += 1 + random() % 40) {
      const Block block = find_block(address_of(first + offset));
      ASSERT_EQ(block.region, Region::heap);
      ASSERT_EQ(block.allocation, allocation);
      ASSERT_EQ(block.remaining, static_cast<int64_t>(size - offset));
    }
  }
}

TEST_F(Reads, ABitFieldIsExtendedByItsSign) {
  std::mt19937_64 random(3); // NOLINT(bugprone-random-generator-seed): a test must repeat
  for (uint32_t width = 2; width <= 32; ++width) {
    const auto shift = static_cast<uint32_t>(random() % 8);
    const int64_t value = static_cast<int64_t>(random()) >> (64 - width);
    const uint64_t mask = ((uint64_t{1} << width) - 1) << shift;
    const uint64_t storage = (random() & ~mask) | (static_cast<uint64_t>(value) << shift & mask);
    EXPECT_EQ(scalar({{.op = Op::bits, .flags = abi::is_signed, .stride = shift, .count = width}},
                     &storage),
              static_cast<uint64_t>(value));
  }
}

TEST_F(Reads, AnArrayMustLieWithinItsBlock) {
  auto* array = allocate<int32_t>(3);
  std::fill_n(array, 2, 7);
  EXPECT_EQ(ints(array, 2), present({7, 7}));
  EXPECT_EQ(ints(array, 3), (Elements{Presence::unwritten, 3}));
  EXPECT_EQ(ints(array, 4), missing);
  EXPECT_EQ(ints(array, -1), missing);
  EXPECT_EQ(ints(nullptr, 0), present({}));
}

TEST_F(Reads, OnlyTheSizeOfALongArrayIsRead) {
  auto* array = allocate<int32_t>(max_elements + 1);
  std::fill_n(array, max_elements + 1, 1);
  EXPECT_EQ(ints(array, max_elements), present(std::vector<uint64_t>(max_elements, 1)));
  EXPECT_EQ(ints(array, max_elements + 1), (Elements{Presence::too_long, max_elements + 1}));
}

TEST_F(Reads, AStringMayEndJustBeforeAPageThatCannotBeRead) {
  std::copy_n("ab", 3, heap_end() - 3);
  EXPECT_EQ(text(heap_end() - 3), present({'a', 'b'}));
  heap_end()[-1] = 'c';
  EXPECT_EQ(text(heap_end() - 3), missing);
}

TEST_F(Reads, AStringWithoutItsNulIsMissing) {
  char* word = allocate<char>(2);
  std::copy_n("ab", 2, word);
  EXPECT_EQ(text(word), missing);
  word[1] = '\0';
  EXPECT_EQ(text(word), present({'a'}));
}

TEST_F(Reads, AListEndsInNullOrAtItsFirstNode) {
  const std::vector<Node*> nodes = make_list(3);
  EXPECT_EQ(keys(nodes[0]), present({0, 1, 2}));
  nodes[2]->next = nodes[0];
  EXPECT_EQ(keys(nodes[0]), present({0, 1, 2}));
  nodes[2]->next = nodes[1];
  EXPECT_EQ(keys(nodes[0]), missing);
  nodes[2]->next = reinterpret_cast<Node*>(heap_end());
  EXPECT_EQ(keys(nodes[0]), missing);
}

TEST_F(Reads, ALongListIsCounted) {
  EXPECT_EQ(keys(make_list(3 * max_elements)[0]), (Elements{Presence::too_long, 3 * max_elements}));
}

uint64_t hash_of(const std::vector<uint64_t>& addresses) {
  KeyHash::Addresses room;
  KeyHash hash(/*seed=*/1, room);
  for (const uint64_t address : addresses) {
    hash.add_address(address);
  }
  return hash.finish();
}

TEST(KeyHash, OnlyTellsWhichAddressesAreEqualOrNull) {
  EXPECT_EQ(hash_of({16, 32, 16, 0}), hash_of({640, 48, 640, 0}));
  EXPECT_NE(hash_of({16, 32, 16, 0}), hash_of({16, 32, 32, 0}));
  EXPECT_NE(hash_of({16, 32, 16, 0}), hash_of({16, 32, 16, 48}));
}

} // namespace
} // namespace tacit::runtime

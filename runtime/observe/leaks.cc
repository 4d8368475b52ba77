#include "runtime/observe/leaks.h"

#include "runtime/memory/roots.h"
#include "runtime/memory/tables.h"
#include "runtime/observe/log.h"

#include <sched.h>

namespace tacit::runtime {
namespace {

constexpr uint32_t parents_test = UINT32_MAX;
constexpr size_t max_logged_leaks = 1000;

struct Allocation {
  uint64_t serial;
  uint64_t bytes;
  Owner owner;
};

constinit Map<Allocation> allocations{};
uint64_t last_serial = 0;
constinit std::atomic_flag is_locked;

struct Lock {
  Lock() {
    while (is_locked.test_and_set(std::memory_order_acquire)) {
      system_call(SYS_sched_yield);
    }
  }
  ~Lock() { is_locked.clear(std::memory_order_release); }
};

class LeakSearch {
public:
  LeakSearch() {
    allocations.for_each([this](uint64_t address, const Allocation& allocation) {
      nodes_.push({address, allocation});
    });
    std::ranges::sort(nodes_, {}, &Node::address);
  }

  void mark_from(uintptr_t begin, size_t bytes) {
    const auto mark = [this](Node& node) {
      if (!node.is_reached) {
        node.is_reached = true;
        pending_.push(&node);
      }
    };
    scan(begin, bytes, mark);
    while (pending_.size() > 0) {
      const Node* node = pending_.back();
      pending_.shrink_to(pending_.size() - 1);
      scan(node->address, node->allocation.bytes, mark);
    }
  }

  void log_groups(uint32_t thread) {
    for (Node& node : nodes_) {
      if (!node.is_reached) {
        scan(node.address, node.allocation.bytes, [&](Node& other) { join(node, other); });
      }
    }
    size_t logged = 0;
    for (const Node& node : nodes_) {
      const Owner& owner = node.allocation.owner;
      if (!node.is_reached && node.older == nullptr && owner.test != parents_test &&
          logged++ < max_logged_leaks) {
        log_event(abi::EventKind::leak, thread,
                  {owner.entity, owner.test, owner.call, node.allocation.bytes});
      }
    }
  }

private:
  struct Node {
    uintptr_t address;
    Allocation allocation;
    bool is_reached;
    Node* older; ///< of its group; the oldest stands for all
  };

  template <typename Visit>
  void scan(uintptr_t begin, size_t bytes, Visit visit) {
    for_each_word(begin, bytes, [&](uint64_t word) {
      if (Node* node = node_at(word)) {
        visit(*node);
      }
    });
  }

  [[nodiscard]] Node* node_at(uintptr_t address) const {
    if (nodes_.size() == 0 || address < nodes_[0].address) {
      return nullptr;
    }
    Node* node = std::ranges::upper_bound(nodes_, address, {}, &Node::address) - 1;
    return address - node->address < std::max<uint64_t>(node->allocation.bytes, 1) ? node : nullptr;
  }

  static Node* oldest_of(Node* node) {
    for (; node->older != nullptr; node = node->older) {
      node->older = node->older->older != nullptr ? node->older->older : node->older;
    }
    return node;
  }

  static void join(Node& one, Node& other) {
    Node* older = oldest_of(&one);
    Node* newer = oldest_of(&other);
    if (!other.is_reached && older != newer) {
      if (older->allocation.serial > newer->allocation.serial) {
        std::swap(older, newer);
      }
      newer->older = older;
    }
  }

  Vector<Node> nodes_{};
  Vector<Node*> pending_{};
};

} // namespace

void note_allocation(uintptr_t address, size_t bytes, const Owner& owner) {
  const Lock lock;
  allocations[address] = {++last_serial, bytes, owner};
}

void note_release(uintptr_t address) {
  const Lock lock;
  allocations.erase(address);
}

void disown_allocations() {
  is_locked.clear();
  allocations.for_each(
      [](uint64_t /*address*/, Allocation& each) { each.owner.test = parents_test; });
}

void log_leaks(uint32_t thread, uintptr_t stack) {
  const Lock lock;
  LeakSearch search;
  for_each_root(stack, [&](uintptr_t begin, size_t bytes) { search.mark_from(begin, bytes); });
  search.log_groups(thread);
}

} // namespace tacit::runtime

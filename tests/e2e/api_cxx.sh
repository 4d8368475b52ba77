#!/usr/bin/env bash
# compare --api calls constructors, operators, templates and functions with default arguments, and
# drops the handles that a library's own pool has taken back.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

use_git
enter_new_repository project
mkdir tests
cat > shelf.h <<'EOF'
#include <iosfwd>
#include <string>
namespace store {
enum class Order { first, last };
struct Slot;
class Book {
public:
  int pages() const;
  explicit operator bool() const { return slot_ != nullptr; }
private:
  friend class Shelf;
  Slot *slot_ = nullptr;
};
struct Reader {
  virtual ~Reader() {}
  virtual bool read(const std::string &label, int pages) = 0;
};
class Shelf {
public:
  explicit Shelf(std::string label = "shelf");
  Shelf(const Shelf &) = delete;
  ~Shelf();
  Book add(int pages, Order order = Order::last);
  void clear();
  void lend(Reader &reader) const;
  int operator[](unsigned index) const;
  bool operator!() const;
  void print(std::ostream &out) const;
  template <typename T> T total() const { return static_cast<T>(sum()); }
private:
  long sum() const;
  std::string label_;
  Slot *pool_;
  Slot *books_[8];
  unsigned count_ = 0;
};
}
EOF
cat > shelf.cc <<'EOF'
#include "shelf.h"
#include <cstdlib>
#include <ostream>
#include <stdexcept>
namespace store {
struct Slot { int pages; bool used; };
static void give_back(Slot *pool, void *slot) {
  if (slot < pool || slot >= pool + 9) std::free(slot);
  else *static_cast<Slot *>(slot) = {-1, false};
}
int Book::pages() const { return slot_ ? slot_->pages : 0; }
Shelf::Shelf(std::string label) : label_(label), pool_(new Slot[9]()) {}
Shelf::~Shelf() { delete[] pool_; }
Book Shelf::add(int pages, Order order) {
  Book book;
  if (count_ == 8) return book;
  book.slot_ = pool_ + 1 + count_;
  *book.slot_ = {pages, true};
  books_[count_++] = book.slot_;
  if (order == Order::first) std::swap(books_[0], books_[count_ - 1]);
  return book;
}
void Shelf::clear() { while (count_ > 0) give_back(pool_, books_[--count_]); }
int Shelf::operator[](unsigned index) const {
  if (index >= count_) throw std::out_of_range("no such book");
  return books_[index]->pages;
}
void Shelf::print(std::ostream &out) const { out << label_ << (count_ > 2 ? " is full" : ""); }
void Shelf::lend(Reader &reader) const { if (count_ > 0) reader.read(label_, books_[0]->pages); }
bool Shelf::operator!() const { return count_ < 1; }
long Shelf::sum() const { long all = 0; for (unsigned i = 0; i < count_; i++) all += books_[i]->pages; return all; }
}
EOF
cat > tests/main.cc <<'EOF'
#include "shelf.h"
int main() {
  store::Shelf shelf;
  return shelf.add(100).pages() != 100 || shelf[0] != 100 || shelf.total<double>() != 100;
}
EOF
commit_all 'A shelf'
cd ..
# shellcheck disable=SC2016
build='$CXX -c shelf.cc && $CXX -I. -c tests/main.cc && $CXX shelf.o main.o -o test && ./test'
compare() { env -C project tacit compare HEAD --api "$@" -- sh -c "$build"; }
g++ -c project/shelf.cc -o old.o

sed -i 's/throw std::out_of_range/throw std::runtime_error/; s/count_ < 1/count_ < 2/; s/count_ > 2 ?/count_ > 3 ?/; s/read(label_/read(""/' project/shelf.cc
exits 1 compare --time 300 --keep "$work/found"
contains found/test_store_Shelf_print.cc 'std::ostringstream'
cat found/test_store_Shelf_operator_{,2}.cc > operators
contains operators 'catch (std::out_of_range const &'
contains operators '(!shelf)'
contains found/test_store_Shelf_lend.cc ': store::Reader {'
g++ -c project/shelf.cc -o new.o
for test in found/*.cc; do
  g++ -I project -c "$test" -o test.o
  g++ test.o old.o -o plain
  ./plain
  g++ test.o new.o -o plain
  if { ./plain; } 2> /dev/null; then fail "it passes: $(cat "$test")"; fi
done

# What a released slot holds, and the number of an enumerator, are the library's own business.
git -C project checkout -q .
sed -i 's/{-1, false}/{-2, false}/' project/shelf.cc
sed -i 's/{ first, last }/{ middle, first, last }/' project/shelf.h
search_until "$thousands new sequences called 11 of 11 public functions" 0 compare --time SECONDS

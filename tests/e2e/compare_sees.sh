#!/usr/bin/env bash
# One edit of a macro changes what each function shows, each in another way. All must be found.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

use_git
enter_new_repository project
cat > lib.h <<'END'
#include <map>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <unordered_map>
#include <vector>
#define V 0
struct Cell { int value; Cell* next; };
class Track {
public:
  int position() const { return position_; } // no test calls this
  friend void see_hidden_state(Track&);
private:
  int position_ = 0;
};
template <typename T> class Counter {
public:
  void see_template(T step) { total_ += step + V; }
  T total() const { return total_; } // nor this
private:
  T total_ = 0;
};
class Pile {
public:
  void see_clearing(), see_indexed(int);
  int size() const { return size_; }
  int at(int i) const { return i < size_ ? items_[i] : 0; }
private:
  int size_ = 1, *items_ = new int[2]();
};
void see_filter(bool (*)(const char*));
struct Fault { int code; };
struct Row { size_t count; int items[]; };
struct Point { int x, y; };
Row* see_flexible();
void see_records(Point* out), see_thrown_field(), see_exit();
struct Token { int kind; union { long number; const char* text; } as; };
Cell* see_long_list(int length);
Cell* see_wrong_link();
void see_buffer(char* out, size_t size), see_callback(void (*)(const char* text, size_t size));
void see_binary(unsigned char* out), see_errno(), see_exception(), see_message(), see_file(), see_mode(), see_descriptor(int);
void see_output(), see_stream(std::ostream&), see_leak(), see_work(int), see_depth(int);
std::map<std::string, std::vector<int>> see_map();
std::unordered_map<std::string, int> see_hash_table();
std::optional<std::unique_ptr<Cell>> see_owner();
Token see_union();
void* see_untyped();
int see_late_call(int), see_table(int), see_thread(int), see_child(int);
END
cat > lib.cc <<'END'
#include "lib.h"
#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <stdexcept>
#include <unistd.h>
static const int table[] = {4, 5 + V};
Cell* see_long_list(int length) {
  Cell* head = nullptr;
  for (int i = 0; i < length; i++) head = new Cell{i == 0 ? V : i, head};
  return head;
}
Cell* see_wrong_link() { static Cell c[3]; c[0].next = c + 1, c[1].next = c + 2, c[2].next = c + V; return c; }
void see_hidden_state(Track& track) { track.position_ = 3 + V; }
void see_buffer(char* out, size_t size) { memset(out, 0, size), out[size - 1] = 'a' + V; }
void see_callback(void (*tell)(const char*, size_t)) { tell("abcd", 2 + V); }
void see_binary(unsigned char* out) { out[0] = 255, out[1] = 200 + V; }
void see_errno() { errno = V ? EDOM : EIO; }
void see_exception() { if (V) throw std::range_error("x"); throw std::domain_error("x"); }
void see_message() { throw std::domain_error(V ? "new" : "old"); }
void see_file() { int f = creat("a", 0600); pwrite(f, V ? "new" : "old", 3, 0); close(f); rename("a", "b"); }
void see_mode() { close(creat("c", V ? 0640 : 0600)); }
void see_descriptor(int to) { dprintf(to, "%d", V); }
void see_output() { putchar_unlocked('a' + V); }
void see_stream(std::ostream& out) { out << V; }
void see_leak() { void* volatile block = malloc(9); if (!V) free(block); }
void see_work(int n) { for (volatile int i = 0; i < (V ? n * n : n); i = i + 1) {} }
void see_depth(int n) { if (V && n > 0) see_depth(n - 1); }
std::map<std::string, std::vector<int>> see_map() { return {{"a", {1}}, {"b", {2, V}}}; }
std::unordered_map<std::string, int> see_hash_table() { return {{"a", V}, {"b", 1 - V}}; }
std::optional<std::unique_ptr<Cell>> see_owner() { return std::make_unique<Cell>(Cell{V, nullptr}); }
Token see_union() { Token t{1}; t.as.text = V ? "new" : "old"; return t; }
void* see_untyped() { return new int(7 + V); }
Row* see_flexible() { Row* row = (Row*)calloc(1, 16); row->count = 2, row->items[1] = 1 + V; return row; }
void see_records(Point* out) { out[0] = {1, 1}, out[1] = {2, V}; }
void see_thrown_field() { throw Fault{V}; }
void Pile::see_clearing() { delete[] items_, items_ = nullptr, size_ = -V; }
void Pile::see_indexed(int item) { items_[size_++] = item + V; }
void see_filter(bool (*keeps)(const char*)) { keeps(V ? "new" : "old"); }
void see_exit() { if (V) _exit(0); }
int see_late_call(int i) { return i == 30000 ? V : 0; }
int see_table(int i) { return table[i]; }
int see_thread(int i) { return i + V; }
int see_child(int i) { return i + V; }
END
cat > check_lib.cc <<'END'
#include "lib.h"
#include <sstream>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
int main(int, char** words) {
  char buffer[40];
  int ends[2];
  Track track;
  Point points[3];
  std::ostringstream text;
  const std::string name = words[1];
#define TRY(function, ...) if (name == #function) try { function(__VA_ARGS__); } catch (...) {}
  TRY(see_long_list, 50000) TRY(see_wrong_link) TRY(see_hidden_state, track) TRY(see_buffer, buffer, 40)
  TRY(see_callback, [](const char*, size_t) {}) TRY(see_errno) TRY(see_exception) TRY(see_message)
  TRY(see_file) TRY(see_mode) TRY(see_descriptor, (pipe(ends), ends[1])) TRY(see_output)
  TRY(see_stream, text) TRY(see_leak) TRY(see_work, 500) TRY(see_depth, 500) TRY(see_map)
  TRY(see_hash_table) TRY(see_owner) TRY(see_union) TRY(see_table, 1) TRY(see_untyped)
  TRY(see_flexible) TRY(see_records, points) TRY(see_thrown_field) TRY(see_exit)
  TRY(see_binary, new unsigned char[2]) TRY(see_filter, [](const char* text) { return *text == 'x'; })
  if (name == "see_clearing") Pile().see_clearing();
  if (name == "see_indexed") Pile().see_indexed(4);
  if (name == "see_template") Counter<int>().see_template(2);
  for (int i = 0; i < 40000; i++) TRY(see_late_call, i)
  if (name == "see_thread") std::thread([] { see_thread(1); }).join();
  if (name == "see_child") fork() ? wait(nullptr) : see_child(1);
}
END
grep -o 'see_[a-z_]*' lib.h | sort -u > names
commit_all base
sed -i 's/define V 0/define V 1/' lib.h
status=0
tacit compare main --format json -- sh -c '$CXX -std=c++17 -w -c lib.cc && $CXX -std=c++17 -w -c check_lib.cc &&
  $CXX *.o -o t && xargs -n1 ./t < names' > ../json || status=$?
[ "$status" = 1 ]
jq -r '.findings[] | select(.fails).function | sub(".*::"; "")' ../json | sort | diff names -
jq -r '.findings[] | "\(.function) \(.what): \(.changes[0] | "\(.name) = \(.now), was \(.was)")"' ../json > ../said
contains ../said 'see_hidden_state gave another result: Track::position() within track = 4, was 3'
contains ../said 'exception = std::range_error, was std::domain_error'
contains ../said 'out[1] = 201, was 200'
contains ../said 'errno = EDOM, was EIO'
contains ../said 'see_callback gave a callback other values: *argument 1 = "abc", was "ab"'
contains ../said 'file "b" = "[mode 600] new", was "[mode 600] old"'
contains ../said 'see_leak leaked memory'
contains ../said 'see_work took several times the work'
jq -e '.findings[] | select(.function == "see_table").edited_data == ["table"]' ../json
jq -e '.test_files == ["check_lib.cc"]' ../json

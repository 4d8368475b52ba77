#!/usr/bin/env bash
# State that no result holds: what a serialiser or a virtual function shows, public variables, and
# the member of a union that is in use. Then what is no state, and must pass.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

use_git
enter_new_repository project
wide=$(printf 'int, %.0s' $(seq 39))
cat > lib.h <<END
#include <stdio.h>
#include <iosfwd>
#include <string>
#define V 0
class Note {
public:
  void see_string();
  std::string text() const { return std::to_string(words_) + " words, or thereabouts"; }
  int save() const, check() const;
private:
  int words_ = 0;
};
struct Shape { virtual int area() const = 0; };
Shape* see_virtual();
struct Tally;
struct Log;
struct Plot;
struct Memo;
Tally* see_file_printer();
Log* see_stream_printer();
Plot* see_serialiser();
Memo* memo_new();
void tally_write(const Tally*, FILE* to);
std::ostream& operator<<(std::ostream&, const Log&);
char *plot_encode(const Plot*, int flags), *see_edited_observer(const Memo*);
extern int last_error, call_count;
int current_level();
void see_getter(), see_variable(), see_dropped_variable(), see_dropped_store(int* out);
enum Kind { NUMBER, TEXT, LIST };
struct Value { Kind kind; union { long number; const char* text; struct { Value* first; int count; } list; } as; };
struct Either { union { const char* text; Value* value; } as; };
Value see_union();
Either either();
int weight(Value), see_many_parameters(${wide}int last);
#if V
void see_signature(bool is_quiet, int* out);
#else
void see_signature(int* out);
#endif
END
cat > lib.cc <<END
#include "lib.h"
#include <ostream>
void Note::see_string() { words_ = 1 + V; }
int Note::save() const { return fopen("$work/saved", "w") != nullptr; }
int Note::check() const { if (puts("checking") >= 0) throw words_ > 0; return 0; }
namespace { struct Square : Shape { int side; int area() const override { return side * side; } }; }
Shape* see_virtual() { static Square square; square.side = 2 + V; return &square; }
struct Tally { int n; };
struct Log { int n; };
struct Plot { int n; };
struct Memo { int n; };
Tally* see_file_printer() { static Tally it; it.n = V; return &it; }
Log* see_stream_printer() { static Log it; it.n = V; return &it; }
Plot* see_serialiser() { static Plot it; it.n = V; return &it; }
Memo* memo_new() { static Memo it; it.n = 5; return &it; }
void tally_write(const Tally* it, FILE* to) { fprintf(to, "tally %d", it->n); }
std::ostream& operator<<(std::ostream& out, const Log& it) { return out << "log " << it.n; }
char* plot_encode(const Plot* it, int flags) { char* text; asprintf(&text, "plot %d", it->n + flags); return text; }
char* see_edited_observer(const Memo* it) { char* text; asprintf(&text, "memo %d", it->n + V); return text; }
int last_error, call_count;
static int level;
int current_level() { return level; }
void see_getter() { level = 1 + V; }
void see_variable() { last_error = 4 + V; }
void see_dropped_variable() { if (!V) call_count++; }
void see_dropped_store(int* out) { if (!V) *out = 3; }
int weight(Value v) {
  if (v.kind == NUMBER) return v.as.number;
  switch (v.kind) { case TEXT: return *v.as.text; default: return 0; }
}
Value see_union() {
  static Value item;
  item = {NUMBER, {V}};
  Value v;
  v.kind = LIST;
  v.as.list.first = &item;
  return v;
}
Either either() { return {"text"}; }
int see_many_parameters(${wide}int last) { return last + V; }
#if V
void see_signature(bool, int* out) { *out = 2; }
#else
void see_signature(int* out) { *out = 1; }
#endif
END
cat > check_lib.cc <<END
#include "lib.h"
#include <iostream>
int main(int, char** words) try {
  const std::string name = words[1];
  int out = 0;
#define TRY(function, ...) if (name == #function) function(__VA_ARGS__);
  if (name == "see_string") Note().see_string();
  if (name == "see_edited_observer") memo_new();
  TRY(see_virtual) TRY(see_file_printer) TRY(see_stream_printer) TRY(see_serialiser) TRY(see_variable)
  TRY(see_getter) TRY(see_dropped_variable) TRY(see_dropped_store, &out) TRY(see_union) TRY(see_many_parameters, $(seq -s, 40))
#if V
  TRY(see_signature, true, &out)
#else
  TRY(see_signature, &out)
#endif
  either();
} catch (...) { __builtin_trap(); }
END
grep -o 'see_[a-z_]*' lib.h | sort -u > names
commit_all base
sed -i 's/define V 0/define V 1/' lib.h
status=0
tacit compare main --format json -- sh -c '$CXX -w -c lib.cc && $CXX -w -c check_lib.cc && $CXX *.o -o t &&
  xargs -n1 ./t < names' > ../json || status=$?
[ "$status" = 1 ]
jq -r '.findings[] | select(.fails).function | sub(".*::"; "")' ../json | sort | diff names -
jq -r '.notes[], (.findings[].changes[] | "\(.name) = \(.now), was \(.was)")' ../json > ../said
contains ../said 'Note::text() within this = "2 words, or thereabouts", was "1 words, or thereabouts"'
contains ../said 'Shape::area() within return = 9, was 4'
contains ../said 'tally_write(stdout) within return = "tally 1", was "tally 0"'
contains ../said 'plot_encode(0) within return = "plot 1", was "plot 0"'
contains ../said 'current_level() = 2, was 1'
contains ../said 'last_error = 5, was 4'
contains ../said 'which member is in use: the union in Either::as'
[ ! -e "$work/saved" ]

enter_new_repository ../quiet
cat > box.h <<'END'
#include <stdio.h>
#define V 0
extern int box_calls;
struct box { char *data; int size; };
struct cell { enum { SMALL, LARGE } kind; union { char small; long large; } as; };
char *box_copy(void *(*get)(size_t));
size_t box_length(const char *text, size_t flags);
int *box_evens(int limit, int *found), box_first(FILE *from);
void box_fill(struct box *b), box_teardown(struct box *b, int how), box_shrink(struct cell *c);
END
cat > box.c <<'END'
#include "box.h"
#include <stdlib.h>
#include <string.h>
int box_calls;
char *box_copy(void *(*get)(size_t)) {
  char *scratch = V ? NULL : get(9);
  if (!V && !scratch) return NULL;
  free(scratch);
  char *text = get(4);
  return text ? strcpy(text, "box") : NULL;
}
int *box_evens(int limit, int *found) {
  int *items = malloc(limit * sizeof *items), n = 0;
  for (int i = 0; i < limit; i++) items[i] = 7 + V;
  for (int i = 0; i < limit; i += 2) items[n++] = i;
  *found = n;
  return items;
}
size_t box_length(const char *text, size_t flags) { return strlen(text); }
int box_first(FILE *from) { return getc(from) + V - V; }
void box_fill(struct box *b) { box_calls += 1 + V - V; b->data = calloc(1, b->size = 4); }
void box_teardown(struct box *b, int how) { free(b->data); if (V) b->size = 0; }
void box_shrink(struct cell *c) {
  if (V && c->kind == LARGE) c->as.large = 0;
  c->kind = SMALL;
  c->as.small = 1;
}
END
cat > test_box.c <<'END'
#include "box.h"
#include <stdlib.h>
static int left;
static void *get(size_t size) { return left-- > 0 ? malloc(size) : NULL; }
int main(int count, char **words) {
  struct box b;
  struct cell c = {LARGE, {.large = -1}};
  char *text = NULL;
  if (count == 3) {
#if V
    box_length("added", 0);
#endif
    box_length("kept", 0), box_length("last", 0);
    return 0;
  } else if (count == 4) {
    FILE *input = fopen(words[1], "r");
    fclose(fopen(words[2], "r"));
    return box_first(input) < 0;
  }
  free(box_evens(8, &count)), box_fill(&b), box_teardown(&b, 0), box_shrink(&c);
  for (int allowed = 0; !text; allowed++) left = allowed, text = box_copy(get), puts("tried");
  free(text);
}
END
echo a > input
echo b > options
commit_all base
compare() { tacit compare main -- sh -c '$CC -w -c box.c && $CC -w test_box.c box.o -o t && ./t && ./t with macro && ./t input options x'; }

# Fewer allocations where a test fails the nth, scratch after an array, the remains of an object,
# the bytes of a union that are not in use, a call that a macro adds, and other data in a file that the test has open.
sed -i 's/define V 0/define V 1/' box.h
echo c > input
exits 0 compare
contains out "1 run in which the test's allocator fails at another point"

# An edited test sets a public variable itself.
sed -i 's/char \*text = NULL;/& box_calls = 40;/' test_box.c
exits 0 compare

# A call may do without the memory that it is refused, if it then gives the right result.
git checkout -q .
sed -i 's/"box") : NULL/"box") : strdup("box")/' box.c
exits 0 compare

# Otherwise, where the allocator fails at the same point, the call is compared. So is the array's last item.
git checkout -q .
sed -i 's/"box") : NULL/"box") : strdup("")/; s/items\[n++\] = i;/items[n++] = i % 6;/' box.c
exits 1 compare
contains out 'box_copy got the same inputs'
contains out 'box_evens'

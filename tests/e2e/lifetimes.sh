#!/usr/bin/env bash
# Three runs show which calls release an object, whatever they are called. Leaks and uses after a
# release are then caught by default, and correct programs that the tests never resembled are not.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > lib.h <<'EOF'
typedef struct Node { struct Node *next; int references; } Node;
Node *n0(void);
Node *n1(void);
void n2(Node *list, Node *given_away);
Node *n3(Node *list);
void n4(Node *list);
int n5(Node *node);
void n6(Node *node);

typedef struct Font Font;
Font *f1(void);
Font *f2(void);
void f3(Font *font);

typedef struct Stream { char *buffer; int used; } Stream;
extern int is_failing;
int s0(Stream *stream);
int s1(Stream *stream);
void s2(Stream *stream, int size);
void s3(Stream *stream, char c);
void s4(Stream *stream);
int s5(Stream *stream, char c);
int s6(Stream *stream, char c);
int s7(Stream *stream);
int s8(Stream *stream, char c);
int s9(Stream *stream, char c);

typedef struct Bag { int *items; int count; } Bag;
void b1(Bag *bag, int item);
void b2(Bag *bag);
int b3(Bag *bag, int item);

typedef struct Pooled Pooled;
int p1(Pooled **made);
int p2(Pooled *pooled);
void p3(Pooled *pooled);
Pooled *p4(void);

void *v1(void);
int v2(void *context);
void v3(void *context);
int v4(void *context, void *other);

typedef struct Text { int size; char *bytes; } Text;
void x1(Text *text);
void x2(Text *text);

typedef void Named;
Named *w1(void);
int w2(int *error, Named *named);
void w3(Named *named);

typedef struct Batch Batch;
Batch *r1(int is_shared);
void r2(Batch *batch);

typedef unsigned Ticket;
Ticket t1(void);
void t2(Ticket ticket, int amount);
void t3(Ticket ticket);
void t4(Ticket ticket);
void t5(void);
void t6(void);

int i1(void);
void i2(int slot, int amount);
void i3(int slot);
EOF
cat > lib.c <<'EOF'
#include "lib.h"
#include <stdio.h>
#include <stdlib.h>
Node *n0(void) { return calloc(1, sizeof(Node)); }
Node *n1(void) { return calloc(1, sizeof(Node)); }
void n2(Node *list, Node *given_away) { given_away->next = list->next; list->next = given_away; }
Node *n3(Node *list) { return list->next; }
void n4(Node *list) { for (Node *next; list; list = next) { next = list->next; free(list); } }
int n5(Node *node) { return node != (Node *)-1; }
void n6(Node *node) { printf("%p\n", node); }

Font *f1(void) { return malloc(8); }
Font *f2(void) { static Font *shared; return shared ? shared : (shared = malloc(8)); }
void f3(Font *font) { free(font); }

int is_failing;
int s1(Stream *stream) { if (is_failing) return -1; stream->buffer = malloc(64); return stream->used = 0; }
int s0(Stream *stream) { if (stream->buffer) s4(stream); return s1(stream); }
void s2(Stream *stream, int size) { stream->buffer = malloc(size); stream->used = 0; }
void s3(Stream *stream, char c) { if (stream->buffer) stream->buffer[stream->used++] = c; }
void s4(Stream *stream) { free(stream->buffer); stream->buffer = NULL; }
int s5(Stream *stream, char c) { if (!stream->buffer || stream->used > 9) return -1; stream->buffer[stream->used++] = c; return 0; }
int s6(Stream *stream, char c) { if (!stream->buffer) return 0; stream->buffer[stream->used++] = c; return 1; }
int s7(Stream *stream) { if (!stream->buffer) return -1; return stream->buffer[0]; }
int s8(Stream *stream, char c) { if (!stream->buffer) return putchar(c); stream->buffer[stream->used++] = c; return 0; }
int s9(Stream *stream, char c) { if (!stream->buffer) return -1; stream->buffer[stream->used++] = c; return 0; }

void b1(Bag *bag, int item) { if (!bag->items) bag->items = malloc(64); bag->items[bag->count++] = item; }
void b2(Bag *bag) { free(bag->items); bag->items = NULL; bag->count = 0; }
int b3(Bag *bag, int item) { if (!bag->items) return -1; bag->count -= bag->items[0] == item; return 0; }

static int pool[8], *latest;
int p1(Pooled **made) { for (latest = pool; *latest; latest++) {} *latest = 1; *made = (Pooled *)latest; p2(*made); return 0; }
int p2(Pooled *pooled) { return ++*(int *)pooled; }
void p3(Pooled *pooled) { *(int *)pooled = 0; }
Pooled *p4(void) { return (Pooled *)latest; }

typedef struct { int *count; } Inner;
Inner *inner_new(void) { return calloc(1, sizeof(Inner)); }
void inner_free(Inner *inner) { free(inner); }
void *v1(void) { inner_free(inner_new()); return calloc(8, sizeof(int)); }
int v2(void *context) { return ((int *)context)[7]; }
void v3(void *context) { free(context); }
int v4(void *context, void *other) { return context == other; }

void x1(Text *text) { *text = (Text){8, malloc(8)}; }
void x2(Text *text) { free(text->bytes); }

Named *w1(void) { return calloc(1, sizeof(int)); }
int w2(int *error, Named *named) { return *error = *(int *)named; }
void w3(Named *named) { free(named); }

static Batch *shared_batch;
Batch *r1(int is_shared) { return is_shared && shared_batch ? shared_batch : is_shared ? shared_batch = malloc(8) : malloc(8); }
void r2(Batch *batch) { if (batch == shared_batch) shared_batch = NULL; free(batch); }

static unsigned references[3], total;
Ticket t1(void) { for (Ticket t = 1; t < 3; t++) if (!references[t]) return references[t] = 1, t; return 0; }
void t2(Ticket ticket, int amount) { total += amount; }
void t3(Ticket ticket) { if (ticket) references[ticket]--; }
void t4(Ticket ticket) { references[ticket]++; }
void t5(void) { references[1] = references[2] = 0; }
void t6(void) {}

static struct { int is_used, sum; } slots[8];
int i1(void) { int i = 1; while (slots[i].is_used) i++; slots[i].is_used = 1; return i; }
void i2(int slot, int amount) { slots[slot].sum += amount; }
void i3(int slot) { slots[slot].is_used = 0; }
EOF
cat > test.c <<'EOF'
#include "lib.h"
#include <stdlib.h>
int main(int argc, char **argv) {
  for (int i = 0; i <= atoi(argv[1]); i++) {
    Node *list = n1(); n3(list); n4(list);
    f3(f1()); f2();
    Stream stream; s1(&stream); s3(&stream, 'a'); s3(&stream, 'b');
    s5(&stream, 'c'); s6(&stream, 'd'); s7(&stream); s8(&stream, 'e'); s9(&stream, 'f'); s4(&stream);
    Stream again; s1(&again); s0(&again); s4(&again);
    Stream never = {0}; s9(&never, 0);
    Stream sized; s2(&sized, 8); s4(&sized);
    Bag bag = {0}; b1(&bag, 1); b1(&bag, i); b3(&bag, 1); b2(&bag);
    Pooled *pooled; p1(&pooled); p2(pooled); p3(pooled);
    void *context = v1(); v2(context); v3(context);
    Text text; x1(&text); x2(&text);
    Named *named = w1(); int error; w2(&error, named); w3(named);
    r1(1); r2(r1(1)); r2(r1(0));
    Ticket ticket = t1(); t2(ticket, i); t3(ticket); t6();
    int slot = i1(); i2(slot, i); i3(slot);
  }
}
EOF
tacit-cc -c lib.c
clang-19 -c test.c
tacit-cc test.o lib.o -o subject
seq 3 | tacit learn -o "$spec" -- xargs -n1 ./subject
[ "$(grep -c 'order  *no_leak' "$spec")" = 7 ] || fail "Inner is private: $(cat "$spec")"
contains "$spec" 'order      unusable_without(buffer, s5, s6, s8)'
lacks "$spec" 'unusable_without(items'

build() {
  {
    printf '#include <%s.h>\n' lib pthread stdlib sys/mman sys/wait tacit unistd
    echo '#define IN_THREAD(f, x) ({ pthread_t other; void *r; pthread_create(&other, 0, (void *)f, (void *)(long)(x)); pthread_join(other, &r); (long)r; })'
    echo "int main(void) { $1; }"
  } > test.c
  clang-19 -w -I. -I"$root/runtime/include" -c test.c
  tacit-cc test.o lib.o -o subject
}
breaks() {
  build "$2"
  exits 1 tacit check -v "$spec" -- ./subject
  contains out "$1"
}
# Lines of other kinds may well break, after so few runs.
keeps_order() {
  keep_report report.json tacit check --format json "$spec" "$@"
  jq -e '.runs != [] and all(.runs[].violations[]; .point != "order")' report.json > /dev/null ||
    fail "$(tail -1 test.c) $(jq -c .runs report.json)"
}
keeps() {
  build "$1"
  keeps_order -- ./subject
}
breaks 'Node: no_leak()' 'Node *a = n1(), *b = n1(); n4(a)'
contains out 'made by = n1'
tacit run --fresh -- ./subject
exits 1 tacit check -v "$spec"
contains out 'Node: no_leak()'
breaks 'Node: no_leak()' 'n0()'
breaks 'Font: no_leak(f1)' 'f1()'
breaks 'Node: no_use_after_free()' 'Node *a = n1(), *b = n1(); n2(a, b); n4(a); n3(b)'
breaks 'Stream: no_leak()' 'Stream *s = malloc(sizeof *s); s1(s); s3(s, 0); free(s)'
breaks 'Stream: no_leak()' 'Stream s; s1(&s); s3(&s, 0)'
breaks 'Stream: no_leak()' 'Stream s; s2(&s, 64); s1(&s); s4(&s)'
breaks 'Stream: no_leak()' 'Stream s; s2(&s, 5000); s3(&s, 0)'
breaks 'Stream: unusable_without(buffer' 'Stream s = {0}; s5(&s, 0)'
contains out 'failed call = s5, buffer = NULL'
breaks 'Stream: unusable_without(buffer' 'Stream s; s1(&s); s4(&s); s6(&s, 0)'
breaks 'Stream: unusable_without(buffer' 'Stream s; s1(&s); for (int i = 0; i < 9000; i++) s5(&s, 0); s4(&s); s5(&s, 0)'
breaks 'Pooled: final(p3)' 'Pooled *p; p1(&p); p3(p); p2(p)'
breaks 'void *: no_leak(v1)' 'v2(v1())'
breaks 'void *: no_use_after_free()' 'void *v = v1(); v3(v); v2(v)'
breaks 'Named: no_use_after_free()' 'Named *w = w1(); int error; w3(w); w2(&error, w)'
breaks 'Text: no_leak()' 'Text t; x1(&t); x1(&t); x2(&t)'
breaks 'Batch: no_leak()' 'r1(1); r1(1); r1(0)'
breaks 'Ticket: final(t3)' 'Ticket t = t1(); t3(t); t2(t, 1)'
breaks 'slots[]: final(i3)' 'int i = i1(); i3(i); i3(i)'

# The list frees its nodes with no call on them, and they outnumber the numbers of allocations.
keeps 'Node *a = n1(); for (int i = 0; i < 70000; i++) n2(a, n1()); n4(a)'
tacit run --fresh -- ./subject
keeps_order
keeps 'f2(); f3(f1()); r1(1); r1(1)'
keeps 'Node *a = n1(); n3(a); free(a)'
keeps 'IN_THREAD(n4, n1())'
keeps 'Stream s; s1(&s); s4(&s); s2(&s, 9); s3(&s, 0); s4(&s)'
keeps 'static Stream s; s1(&s); IN_THREAD(s4, &s)'
keeps 'Pooled *p, *q; p1(&p); p1(&q); p2(p4()); p2(p4()); p3(p); p3(q); p1(&p); p3(p)'
keeps 'int a = i1(), b = i1(); i3(a); i2(b, 1); a = i1(); i3(b); i3(a)'

# A program that gives up need not free anything.
keeps 'n4(n1()); n1(); t2(t1(), 1); return 7'
keeps 'n4(n1()); n1(); t2(t1(), 1); _exit(0)'
keeps 'n4(n1()); if (!fork()) { n1(); t2(t1(), 1); _exit(0); } wait(0)'

# What the program can still reach has not leaked.
keeps 'static Node *kept; kept = n1(); n2(kept, n1())'
keeps 'static Node **table; table = calloc(9, sizeof *table); table[0] = n1(); table += 8'
keeps 'Node *a = n1(); n3(a); exit(0)'
keeps 'static Ticket t; static int i; static void *v; static Pooled *p; t = t1(); i = i1(); v = v1(); p1(&p)'
map='mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)'
for size in 8192 '1L << 32'; do
  keeps "long size = $size; Node **table = $map; table[size / 16] = n1(); n2(table[size / 16], n1())"
  breaks 'Node: no_leak()' "long size = $size; Node **table = $map; table[size / 16] = n1(); n1()"
done
breaks 'Node: no_leak()' "long size = 8192; Node **table = $map; table[1] = n1(); munmap(table, size)"

# Handles and objects pass between threads, and between tests.
keeps 'Ticket t = t1(); t2(t, 1); IN_THREAD(t3, t)'
keeps 't3(t1()); Ticket t = IN_THREAD(t1, 0); t2(t, 1); t3(t)'
keeps 'tacit_begin_run("a"); Node *n = n1(); Ticket t = t1(); tacit_end_run(); tacit_begin_run("b"); n4(n); t3(t); tacit_end_run()'
keeps 'Node *n = n1(); Ticket t = t1(); tacit_begin_run("a"); n4(n); t3(t); tacit_end_run()'
keeps 't3(t1()); tacit_begin_run("a"); Ticket t = t1(); tacit_end_run(); t2(t, 1); t3(t)'

# The caller owns a struct, and opening may fail.
keeps 'Stream s; is_failing = 1; if (s1(&s) == 0) s4(&s)'
keeps 'Stream s = {0}; is_failing = 1; s0(&s)'
keeps 'Stream a, b; s1(&a); b = a; s4(&b)'
keeps 'Stream s; s1(&s); s4(&s); s = (Stream){malloc(64), 0}; s3(&s, 1); s4(&s)'
keeps 'Stream s = {0}; s4(&s); s7(&s); s8(&s, 0); s9(&s, 0); Bag bag = {0}; b3(&bag, 1)'
keeps 'Stream a, b; s1(&a); b = a; b.used = 10; s5(&b, 0); s4(&b)'
keeps 'Ticket a = t1(), b = t1(), c = t1(), d = t1(); t2(c, 1); t3(a); t3(b); t3(c); t3(d)'

# The training runs did not show what these functions do.
keeps 'Ticket t = t1(); t4(t); t3(t); t2(t, 1); t3(t)'
contains report.json 'no training run called t4'

# To compare or print a pointer is not to use its object.
keeps 'Node *a = n1(); n4(a); n5(a); n6(a); void *v = v1(); v3(v); v4(v, 0)'

# A handle that is still open at the end may have been kept, so its release is owed only on request.
for rule in 'followed_by(p1, p3)' 'followed_by(t1, t3)' 'followed_by(i1, i3)'; do
  contains "$spec" "observed   order $rule"
  tacit review "$spec" --accept "$(id_of "$rule")"
done
breaks 'Pooled: followed_by(p1, p3)' 'Pooled *p; p1(&p); p2(p)'
breaks 'Ticket: followed_by(t1, t3)' 't2(t1(), 1); t6()'
breaks 'slots[]: followed_by(i1, i3)' 'i2(i1(), 1)'
keeps 'Ticket t = t1(); t2(t, 1); IN_THREAD(t3, t)'
keeps 'n4(n1()); t2(t1(), 1); return 7'
keeps 't3(t1()); tacit_begin_run("a"); Ticket t = t1(); tacit_end_run(); t2(t, 1); t3(t)'

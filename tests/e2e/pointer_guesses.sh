#!/usr/bin/env bash
# Pointers that look like arrays and are not, and the bounds of those that are.
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <stdlib.h>
union Slot { union Slot *next; long value; };
struct Pool { union Slot *vacant; };
struct Small { int room[2]; int *at; int other; };
struct Cursor { int *place; int *whole; };
struct Frame { int depth; struct Frame *next; };
struct Machine { struct Frame *frame; int nframe; };
struct Entry { struct Entry *next_in_bucket, *next; };
struct Span { const char *start; const char *end; };
struct Person { const char *first_name; const char *last_name; };
struct Input { const unsigned char *source; size_t length; };
static int byte_at(void *base, int i) { return ((char *)base)[i]; }
int pool(struct Pool *p) { return p->vacant != 0; }
int small(struct Small *s) { return s->at[0]; }
int cursor(struct Cursor *c) { return *c->place; }
int machine(struct Machine *m) { return m->nframe; }
int cast(struct Frame *f) { return byte_at(f, 0); }
int second(struct Frame *f) { return f[1].depth; }
int entry(struct Entry *e) { return e->next != 0; }
int span(struct Span *s) { return *s->start; }
int person(struct Person *p) { return *p->last_name; }
int input(struct Input *in) { return *in->source; }
int main(void) {
  pool(&(struct Pool){calloc(8, sizeof(union Slot))});
  struct Small *s = calloc(1, sizeof *s);
  s->at = s->room;
  small(s);
  struct Frame *frames = calloc(3, sizeof *frames);
  cursor(&(struct Cursor){&frames[1].depth, calloc(5, sizeof(int))});
  struct Frame inner = {2, 0}, outer = {1, &inner};
  machine(&(struct Machine){&outer, 2});
  cast(&outer);
  second(frames);
  entry(&(struct Entry){0, &(struct Entry){0, 0}});
  const char *text = "key=value";
  span(&(struct Span){text, text + 3});
  person(&(struct Person){"Ada", "Lovelace"});
  input(&(struct Input){(const unsigned char *)text, 2});
}
EOF
tacit-cc -O2 a.c -o a
tacit run -- ./a
echo 'tacit 1' > "$spec"
exits 2 tacit why "$spec" pool 'size(p->vacant) == 8'
unknown small 'size(s->at) > 0'
unknown cursor 'size(c->place) > 0'
held cursor 'size(c->whole) == 5'
held machine 'm->frame[->next].depth == [1, 2]'
held cast 'f->depth == 1'
held second 'size(f) == 3'
held entry 'size(e[->next]) == 2'
held span 's->start == "key"'
held person 'p->first_name == "Ada" && p->last_name == "Lovelace"'
held input 'in->source == [107, 101]'

"""Writes a small library and its test, for a seed, with or without an edit of the library.

    random_library.py SEED FOLDER [edited]

The test looks at no result. Built with -DSHOW, it prints all that a user of the library could see
after each call, so two plain builds tell whether the edit changes behaviour.
"""

import random
import re
import sys
from pathlib import Path

HEADER = """#include <stddef.h>
typedef struct chain chain;
typedef struct link link;
enum size { «EMPTY,|EMPTY, UNUSED,» SHORT, LONG };
struct range { int low, high; };
struct summary { enum size size; «struct range *range;|long added; struct range *range;» };
chain *chain_new(void);
void chain_free(chain *c);
int chain_insert(chain *c, int place, int value);
int chain_drop(chain *c, int place);
void chain_each(chain *c, void (*visit)(int value, int place));
size_t chain_pack(const chain *c, unsigned char *out, size_t size);
struct summary chain_summary(const chain *c);
void chain_print(const chain *c);
link *chain_first(const chain *c);
link *link_next(const link *l);
link *link_previous(const link *l);
int link_weight(const link *l);
"""

# Each «old|new|other» is a place that the edit may change.
SOURCE = """#include "chain.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
struct link { «link *next, *previous; int value;|int value; char spare[9]; link *previous, *next;»
  «int|long|signed char» weight; };
struct chain { link *first; int count, *history, room, used; };
static const int weights[] = {@, «@|@», @, «@|@», 7, «@|@»};
#define LIMIT «40|4|41»
static void remember(chain *c, int value) {
  if (c->used == c->room) {
    c->room = «c->room * 2 + 1|c->room + 16»;
    c->history = realloc(c->history, c->room * sizeof(int));
  }
  c->history[c->used++] = «value|-value»;
}
static link *at(const chain *c, int place) {
  «link *l = c->first; while (place-- > 0) l = l->next; return l;
  |if (place == 0) return c->first; return at(c, place - 1)->next;»
}
chain *chain_new(void) { return calloc(1, sizeof(chain)); }
void chain_free(chain *c) {
  while (c->first) { link *l = c->first; c->first = l->next; free(l); }
  free(c->history);
  free(c);
}
int chain_insert(chain *c, int place, int value) {
  if (place > c->count) { errno = «ERANGE|EINVAL»; return -1; }
  if (c->count >= LIMIT) return «-2|-3»;
  link *l = calloc(1, sizeof *l), *before = place ? at(c, place - 1) : NULL;
  l->value = value;
  l->weight = weights[«value % 5|value - value / 5 * 5|value % 6»] «* 3|+ 3»;
  l->next = before ? before->next : c->first;
  l->previous = «before|c->first|place > 0 ? before : NULL»;
  «if (l->next) l->next->previous = l;|;|if (l->next && place) l->next->previous = l;»
  *(before ? &before->next : &c->first) = l;
  remember(c, value);
  return ++c->count;
}
int chain_drop(chain *c, int place) {
  if (place >= c->count) return «0|0 * place|1»;
  link *l = at(c, place);
  *(place ? &at(c, place - 1)->next : &c->first) = l->next;
  if (l->next) l->next->previous = «place ? at(c, place - 1) : NULL|NULL»;
  for (link *k = c->first; k; k = k->next) if (k->previous == l) k->previous = NULL;
  free(l);
  return c->count--;
}
void chain_each(chain *c, void (*visit)(int, int)) {
  int place = «0|1»;
  for (link *l = c->first; «l|l != NULL|l && l->next»; l = l->next) visit(l->value, place++);
}
size_t chain_pack(const chain *c, unsigned char *out, size_t size) {
  size_t n = 0;
  for (link *l = c->first; l && n + 2 <= size; l = l->next) {
    out[n++] = 0;
    out[n++] = «l->value|l->value & 0x7f|l->value & 0x3f»;
  }
  return n;
}
struct summary chain_summary(const chain *c) {
  static struct range range;
  range = (struct range){«100|1000», 0};
  for (link *l = c->first; l; l = l->next) {
    if (l->value «<|<=|>» range.low) range.low = l->value;
    if (l->value > range.high) range.high = l->value«| + (l->next == NULL)»;
  }
  return (struct summary){.size = !c->count ? EMPTY : c->count < «3|4» ? SHORT : LONG,
                          .range = &range};
}
void chain_print(const chain *c) {
  «printf("%d links\\n", c->count);|printf("%d", c->count); puts(" links");|puts("some links");»
}
link *chain_first(const chain *c) { return c->first; }
link *link_next(const link *l) { return l->next; }
link *link_previous(const link *l) { return l->previous; }
int link_weight(const link *l) { return l->weight; }
"""

TEST = """#include "chain.h"
#include <errno.h>
#include <stdio.h>
#ifndef SHOW
#define printf(...) (void)0
#endif
static void visit(int value, int place) { printf("visit %d %d\\n", value, place); }
static void show(chain *c, long result) {
#ifdef SHOW
  printf("%ld, errno %d:", result, result < 0 ? errno : 0);
  for (link *l = chain_first(c); l; l = link_next(l)) {
    int place = 0;
    link *k = chain_first(c);
    for (; k && k != link_previous(l); k = link_next(k)) place++;
    printf(" %d after %d", link_weight(l), k ? place : -1);
  }
  printf("\\n");
#endif
  errno = 0;
}
static void pack(chain *c) {
  unsigned char out[12];
  size_t n = chain_pack(c, out, sizeof out);
  for (size_t i = 0; i < n; i++) printf("%d ", out[i]);
}
static void summarize(chain *c) {
  struct summary s = chain_summary(c);
  printf("%d %d %d %d\\n", s.size == SHORT, s.size == LONG, s.range->low, s.range->high);
  (void)s;
}
int main(void) {
  chain *c = chain_new();
%s
  chain_free(c);
}
"""

PLACE = re.compile("«(.*?)»", re.DOTALL)


def script(draw):
    def call():
        return draw.choices(
            [
                f"show(c, chain_insert(c, {draw.randrange(4)}, {draw.randrange(100)}));",
                f"show(c, chain_drop(c, {draw.randrange(4)}));",
                "chain_each(c, visit);",
                "pack(c);",
                "summarize(c);",
                "chain_print(c);",
            ],
            [6, 2, 1, 1, 1, 1],
        )[0]

    return "\n".join("  " + call() for _ in range(draw.randrange(6, 24)))


def main():
    seed, folder = int(sys.argv[1]), Path(sys.argv[2])
    draw = random.Random(seed)
    text = re.sub("@", lambda _: str(draw.randrange(60)), HEADER + "\f" + SOURCE)
    (folder / "test_chain.c").write_text(TEST.replace("%s", script(draw)))
    places = list(PLACE.finditer(text))
    edited = {each.start() for each in draw.sample(places, draw.choice([1, 1, 2]))}

    def fill(place):
        old, *others = place[1].split("|")
        return draw.choice(others) if place.start() in edited and sys.argv[3:] else old

    for name, part in zip(["chain.h", "chain.c"], PLACE.sub(fill, text).split("\f")):
        (folder / name).write_text(part)


main()

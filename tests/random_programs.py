"""Prints a C program, chosen by a seed, whose values are often not there.

Its functions read past a stated length, through null pointers' guards and into unset memory, and
change what subscripts name. Each is called often enough, in some programs, for rows to be thinned.
"""

import random
import sys

PRELUDE = """
#include <stdlib.h>
struct span { TYPE *data; int len; };
struct node { int key; struct node *next; };
struct state { struct span text; int at; int total; int *limit; struct node *head; int slots[4]; };
static int level;
"""

MAIN = """
int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  for (int round = 0; round < ROUNDS; round++) {
    int len = 1 + rand() % LONGEST, limit = rand() % 9;
    TYPE *data = malloc((len + 16) * sizeof *data);
    for (int i = 0; i < len + SLACK; i++) data[i] = i < len ? 'a' + rand() % 26 : '\\n';
    if (SLACK > 1) data[len + SLACK - 1] = 0;
    struct node last = {rand() % 5, 0}, first = {rand() % 5, rand() % 2 ? &last : 0};
    struct state *s = malloc(sizeof *s);
    s->text = (struct span){data, len};
    s->total = 0;
    s->limit = rand() % 4 ? &limit : 0;
    s->head = rand() % 5 ? &first : 0;
    for (int i = 0; i < 4; i++) if (rand() % 8) s->slots[i] = i;
    for (int at = 0; at <= len; at++) {
      CALLS
    }
    free(s);
    free(data);
  }
}
"""

INDICES = ["s->at", "s->at + 1", "s->at - 1", "i", "i + 1", "s->text.len - 1"]


def value(dice: random.Random) -> str:
    index = dice.choice(INDICES)
    other = dice.choice(["0", "-1", "s->total", "i"])
    element = f"({index} >= 0 && {index} < s->text.len ? s->text.data[{index}] : {other})"
    return dice.choice(
        [
            element,
            element,
            element,
            f"(s->limit ? *s->limit : {other})",
            f"(s->head && s->head->next ? s->head->next->key : {other})",
            f"(i ? s->total / i : {other})",
            "s->text.len - s->at",
            "level + i",
        ]
    )


def statement(dice: random.Random) -> str:
    return dice.choice(
        [
            f"s->total += {value(dice)} % 7;",
            f"if ({value(dice)} > {dice.choice([0, 2, 109])}) return {value(dice)};",
            "if (s->at < s->text.len) s->at++;",
            f"s->slots[i & 3] = {value(dice)};",
            "if (i < s->text.len) s->text.data[i] ^= 32;",
            "if (s->limit && *s->limit == i) s->limit = 0;",
            "if (s->head && i > 2) s->head = s->head->next;",
            f"level = {value(dice)} & 3;",
        ]
    )


def program(dice: random.Random) -> str:
    text = PRELUDE
    calls = []
    for number in range(6):
        body = " ".join(statement(dice) for _ in range(dice.randrange(3)))
        text += f"int f{number}(struct state *s, int i) {{ {body} return {value(dice)}; }}\n"
        calls.append(f"s->at = at, f{number}(s, {dice.choice(['at', 'rand() % (len + 1)'])});")
    text += MAIN.replace("CALLS", "\n      ".join(calls))
    choices = {
        "TYPE": ["char", "unsigned char", "int"],
        "ROUNDS": ["1", "3", "400"],
        "LONGEST": ["12", "30"],
        "SLACK": ["0", "1", "2"],
    }
    for name, options in choices.items():
        text = text.replace(name, dice.choice(options))
    return text


if __name__ == "__main__":
    print(program(random.Random(int(sys.argv[1]))))

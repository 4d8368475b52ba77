"""Writes a program whose names hide each other: clashing_names.py SEED c|cc FOLDER"""

import pathlib
import random
import sys

dice = random.Random(int(sys.argv[1]))
is_cxx = sys.argv[2] == "cc"
folder = pathlib.Path(sys.argv[3])
# Words of the spec's syntax, and ordinary names.
WORDS = ["index", "in", "size", "all", "orig", "sum", "at", "INFINITY", "Red", "Blue", "count"]
WORDS += [] if is_cxx else ["true", "false", "NULL", "nullptr"]


def enum(tag, names, scoped=False):
    values = dice.sample(range(12), len(names))
    members = ", ".join(f"{name} = {value}" for name, value in zip(names, values))
    return f"enum {'class ' if scoped else ''}{tag} {{ {members} }};", values


def unit(number):
    """One file. Its globals, statics and enums have the names that the other file's have."""
    words = dice.sample(WORDS, 5)
    first, second, shared = words[:3], dice.sample(words[:4], 3), words[4]
    given, given_values = enum("Kind", first, is_cxx and dice.random() < 0.5)
    taken, taken_values = enum("Kind", second, is_cxx and dice.random() < 0.5)
    given_type, taken_type = ("a::Kind", "b::Kind") if is_cxx else ("enum Kind", "enum Kind")
    if is_cxx:
        enums = f"namespace {{ namespace a {{ {given} }} struct b {{ {taken} }}; }}"
    else:
        enums, taken_values = given, dice.sample(given_values, 3)
    x, array, local = dice.sample(WORDS, 3)
    field, other = dice.sample(WORDS, 2)
    cases = " ".join(
        f"if ((int)k_ == {a}) return ({taken_type}){b};" for a, b in zip(given_values, taken_values)
    )
    method = f"void set(int {field}) {{ this->{field} = {field} + 1; }}" if is_cxx else ""
    return f"""
int next(int);
{enums}
static int {shared};
static {given_type} state;
struct Box{number} {{ int {field}; {taken_type} {other}; {method} }};
static {taken_type} choose({given_type} k_, int {x}) {{ {cases} return ({taken_type}){x}; }}
static void fill(int *{array}, int n_, int {x}) {{
  for (int i_ = 0; i_ < n_; i_++) {array}[i_] = next(i_ + 1);
}}
static int bump(void) {{ return {shared} = 1 + next(3); }}
static int hide(int {shared}) {{ {shared}++; return bump() + ({shared} > 0); }}
static void spoil(int {shared}) {{ static int {local}_, {local if local != shared else 'z_'} = 40;
  {local if local != shared else 'z_'} = 40 + next(2) + {local}_; }}
static void put(struct Box{number} *box, {given_type} k_) {{
  state = k_;
  box->{other} = choose(k_, 0);
}}
void work{number}(void) {{
  static const int kinds[] = {{{", ".join(map(str, given_values))}}};
  struct Box{number} box = {{0, ({taken_type}){taken_values[0]}}};
  int numbers[6] = {{0}};
  for (int i_ = 0; i_ < 8; i_++) {{
    choose(({given_type})kinds[next(3)], next(9));
    fill(numbers, 6, 20 + next(9));
    hide(next(50));
    bump();
    spoil(next(5));
    put(&box, ({given_type})kinds[next(2)]);
    {"box.set(next(9));" if is_cxx else ""}
  }}
}}
"""


for number in (1, 2):
    (folder / f"unit{number}.{sys.argv[2]}").write_text(unit(number))
(folder / f"main.{sys.argv[2]}").write_text(
    """
#include <stdlib.h>
void work1(void), work2(void);
__attribute__((no_instrument_function)) int next(int limit) { return rand() % limit; }
int main(int argc, char **argv) { srand(atoi(argv[1])); work1(); work2(); }
"""
)

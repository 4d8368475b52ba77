"""Holds each mutant against a plain build of the edit that its report shows.

Usage: mutant_edits.py c|c++ SEED, in an empty folder, with tacit on the PATH.
"""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

# Every name at file scope begins with s_, so that all the edited copies fit in one file.
BOTH = r"""
#define s_MAX(a, b) ((a) > (b) ? (a) : (b))
#define s_LIMIT 3 | 4
#define s_ID(x) x
#define s_SHOW(x) s_say(x)
#define s_NOTE(x) do { if (x) s_say(7); } while (0)
enum s_Color { s_RED, s_GREEN = 5, s_BLUE };
struct s_Box { int n; unsigned char small; unsigned bits : 3; double weight; };
static int s_total;
static int s_say(long x) { printf("%ld\n", x); return x & 1; }
static enum s_Color s_color(int x) { if (x < 0) return s_BLUE; return s_RED; }
static void s_fill(struct s_Box *box, int x) {
  int limit = s_LIMIT, *p = &x;
  box->n = x%*p+-x;
  box->small++, --box->weight, box->bits++;
  box->weight *= x - 0.5;
  s_total += s_MAX(x + 1, limit) << 2;
  s_NOTE(x >= 2 && s_ID(x != 4)); /* é */ s_say(s_MAX(x, 1) / 2);
  s_SHOW(6), s_SHOW(x);
  if (s_say(x) || x == -3)
    s_say(x *
          3);
  switch (x) { case 1 + 1: s_say(s_GREEN); break; default: s_total--; }
  for (unsigned i = 0; i < 3u; i += 2, fuel()) s_say(i);
}
"""
ONLY_C = """
static void s_more(int x) { static int n = 2 * 3; int a[1 + 1] = {x - 1}; s_say(*a + n); }
"""
ONLY_CXX = r"""
template <class T> constexpr T s_larger(T a, T b) { if (a < b) return b; return a + 0; }
template <int N> int s_shift(int x) { s_total = 4; { s_total += 1; ++s_total; } return x + N; }
template int s_shift<9>(int);
constexpr int s_twice(int x) { return x * 2; }
enum class s_Mode { on, off };
struct s_Pair {
  int a;
  s_Pair(int x, const int &y) : a(x - y) {}
  ~s_Pair() { s_say(a); }
  bool has(s_Mode mode) const { return mode == s_Mode::off || a > 1; }
  s_Pair operator*(int k) const { return s_Pair(a * k, 1); }
};
static_assert(s_larger(1, 2) != 99);
static void s_more(int x) {
  s_say(s_larger(x, 2) + s_larger<long>(1, x) + s_larger(x, s_twice(x)));
  s_say(s_shift<1>(x)), s_say(s_total), s_say(s_shift<9>(x));
  const int all[] = {x, -x};
  for (int each : all) s_say([&](auto y) { return y - x; }(each));
  bool ready = true;
  if constexpr (sizeof x > 1) s_say((s_Pair(x, 2) * 0x3).has(s_Mode::on) == ready);
}
"""
ENTRY = r"""
static void s_step(int x) {
  struct s_Box box = {0, 0, 0, 8};
  s_fill(&box, x);
  printf("%d %d %d %g %d %d\n", box.n, box.small, box.bits, box.weight, s_total, s_color(x));
  s_more(x);
  printf("%d\n", s_random(x, 5 - x));
}
"""
PRINTF = "int printf(const char *, ...); int atoi(const char *);"
DRIVER = """
int main(int argc, char **argv) {
  static void (*const steps[])(int) = {%s};
  for (int x = -3; x <= 4; x++) if (x != 0) steps[argc > 1 ? atoi(argv[1]) : 0](x);
}
"""


def expression(dice, depth):
    """Without parentheses where it can do without, since edits must keep its grouping."""
    if depth == 0:
        return dice.choice(["a", "b", "a", "b", "2", "7"])
    left, right = expression(dice, depth - 1), expression(dice, dice.randrange(depth))
    gap = dice.choice(["", " "])
    text = f"{left}{gap}{dice.choice('+ - * * & | < >= == && ||'.split())}{gap}{right}"
    return dice.choice([text, text, text, f"({text})", f"s_ID({text})", f"({text} ? a : b)"])


def apply(source, mutant):
    def offset(position):
        lines = source.split("\n")[: position["line"] - 1]
        return sum(len(line) + 1 for line in lines) + position["column"] - 1

    start, end = offset(mutant["location"]["start"]), offset(mutant["location"]["end"])
    return source[:start] + mutant["replacement"] + source[end:]


def behaviour(command, mutant=""):
    environment = os.environ | {"TACIT_MUTANT": mutant}
    done = subprocess.run(command, env=environment, capture_output=True, check=False)
    return done.returncode, done.stdout if done.returncode == 0 else b""


def main(language, seed):
    dice = random.Random(seed)
    sums = "".join(f"  s_say({expression(dice, 3)});\n" for _ in range(3))
    source = (
        BOTH
        + (ONLY_C if language == "c" else ONLY_CXX)
        + f"\nstatic int s_random(int a, int b) {{\n{sums}  return {expression(dice, 2)};\n}}"
        + ENTRY
    )
    head = PRINTF if language == "c" else f'extern "C" {{ {PRINTF} }}'
    head += "\nstatic void fuel(void) { static int n; if (++n > 99) __builtin_trap(); }\n"
    Path("subject.h").write_text(source, encoding="utf-8")
    Path("driver").write_text(head + '#include "subject.h"\n' + DRIVER % "s_step")
    flags = ["-x", language, "-w", "-fwrapv", "-fno-exceptions"]
    own = ["--tacit-mutants", "--tacit-exclude-file=driver"]
    subprocess.run(["tacit-cc", *own, *flags, "driver", "-o", "mutated"], check=True)
    Path("empty.tacit").write_text("tacit 2\n")
    report = subprocess.check_output("tacit mutate empty.tacit --format json -- ./mutated".split())
    mutants = json.loads(report)["files"]["subject.h"]["mutants"]
    edited = [apply(source, mutant) for mutant in mutants]
    assert len(set(edited)) == len(edited) > 60, "each edit is one mutant"
    assert len({mutant["mutatorName"] for mutant in mutants}) == 7

    copies = [text.replace("s_", f"s{i}_") for i, text in enumerate([source, *edited])]
    steps = ", ".join(f"s{i}_step" for i in range(len(copies)))
    Path("all").write_text(head + "".join(copies) + DRIVER % steps, encoding="utf-8")
    clang = os.environ.get("TACIT_CLANG", "clang-19")
    subprocess.run([clang, *flags, "all", "-o", "plain"], check=True)

    original = behaviour(["./plain", "0"])
    assert original[0] == 0 and behaviour(["./mutated"]) == original
    wrong = []
    for number, mutant in enumerate(mutants, 1):
        expected = behaviour(["./plain", str(number)])
        is_unreached = mutant["status"] == "NoCoverage"
        if behaviour(["./mutated"], mutant["id"]) != expected or (
            is_unreached and expected != original
        ):
            wrong.append(mutant)
    assert not wrong, "\n".join(map(str, wrong))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))

"""Prints random lines about step() in e2e/enforce_agrees.sh: random_claims.py SEED COUNT"""

import random
import sys

dice = random.Random(int(sys.argv[1]))
pick = dice.choice
ORDERS = ["<", "<=", "==", "!=", ">", ">="]


def sequence():
    whole = pick(["a", "orig(a)", "b->big", "orig(b->big)", "b->name", "b->weights"])
    return whole if dice.random() < 0.85 else f"{pick(['a', 'b->big'])}[1 : {integer(0)}]"


def integer(depth):
    if depth == 0:
        return pick(
            [
                "x",
                "n",
                "u",
                "return",
                "b->count",
                "orig(b->count)",
                "b->bits",
                "b->flag",
                "b->unset",
                "b->next->count",
                "calls",
                "0",
                "1",
                "3",
                "9223372036854775807",
            ]
        )
    a, b = integer(depth - 1), integer(dice.randrange(depth))
    return pick(
        [f"({a} {pick('+-*/%&|^')} {b})"] * 4
        + [
            f"({a} >> {b})",
            f"({a} << n)",
            f"{pick(['min', 'max'])}({a}, {b})",
            f"abs({a})",
            f"{pick('-~')}({a})",
            f"size({sequence()})",
            f"{pick(['a', 'b->name', 'b->big'])}[{b}]",
            f"{pick(['sum', 'min', 'max'])}({pick(['a', 'orig(a)', 'b->big'])})",
        ]
    )


def real():
    a = pick(["r", "b->ratio", "orig(b->ratio)", "sum(b->weights)", "max(b->weights)"])
    return pick([a, f"({a} {pick('+-*/')} {integer(0)})", f"abs({a})", f"min({a}, r)"])


def claim(depth):
    if depth > 0:
        a, b = claim(depth - 1), claim(dice.randrange(depth))
        return pick([f"({a} {pick(['&&', '||', '==>'])} {b})"] * 3 + [f"!({a})"])
    order = pick(ORDERS)
    return pick(
        [f"{integer(dice.randrange(3))} {order} {integer(1)}"] * 6
        + [
            f"{real()} {order} {pick([real(), integer(0)])}",
            f"approx({real()}, {real()}, 0.5)",
            f"finite({real()})",
            f"power_of_two({integer(1)})",
            f"{integer(1)} in {{0, 1, 3}}",
            f"{integer(0)} in {sequence()}",
            'b->name in {"ab", ""}',
            "b->next == NULL",
            f"{pick(['sorted', 'descending', 'distinct', 'printable'])}({sequence()})",
            f"{pick(['reversed', 'prefix', 'subsequence', 'subset', 'permutation'])}"
            f"({sequence()}, {sequence()})",
            f"a[] {order} orig(a[])",
            'at("return x")',
            f"all(a[] {order} "
            f"{pick([integer(1), 'index', 'orig(a[])', 'b->big[]', 'a[index - 1]'])})",
            f"unchanged({pick(['a[]', 'b->ratio', 'b->count, b->unset', 'b->weights[]', 'a[0]'])})",
        ]
    )


print("tacit 1\ntype box\n  invariant count < 2\nprogram\n  invariant calls < 3\nfunction step")
for _ in range(int(sys.argv[2])):
    print("  ensures", claim(dice.randrange(3)))

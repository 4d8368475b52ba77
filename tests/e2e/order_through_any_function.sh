#!/usr/bin/env bash
# Only a function that the training runs lacked may break a rule of order, with or without a section.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cp "$root/tests/jar.c" .
tacit-cc jar.c -o jar
learn 60 ./jar
tacit review "$spec" --accept "$(id_of 'final(jar_close)')"
exits 1 tacit check -v "$spec" -- ./jar 1 late
contains out 'final(jar_close)'

awk '/^[a-z]/ { skip = /jar_poke/ } !skip && !/jar_poke/' "$spec" | sed '1s/[0-9]/1/' > first-format.tacit
exits 1 tacit check first-format.tacit -- ./jar 1 late
contains out 'final(jar_close)'

sed -i -e 's/^int main/void jar_wash(Jar *jar) {}\n&/' -e 's/argc > 2) jar_poke/argc > 2) jar_wash/' jar.c
tacit-cc jar.c -o jar
for each in "$spec" first-format.tacit; do
  exits 0 tacit check "$each" -- ./jar 1 late
  contains out 'jar_wash is a new function'
done

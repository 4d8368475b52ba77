#!/usr/bin/env bash
# A spec has the source's names and its details last, and is right on a later build.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > door.c <<'EOF'
#include <assert.h>
#include <stdlib.h>
#define IS_OPEN 0x01
#define IS_LOCKED (1 << 2)
#define FIRST_TRY 1
enum { JAMMED = -7 };
typedef struct door_tag { unsigned flags; int opened, closed; } Door;
int push(Door *door) {
  if (door->flags & (IS_OPEN | IS_LOCKED)) return JAMMED;
  door->flags |= IS_OPEN;
  door->opened++;
  return FIRST_TRY;
}
void pull(Door *door) {
  assert(door->closed >= 0);
  if (door->flags & IS_OPEN) door->closed++;
  door->flags &= ~IS_OPEN;
}
int digit(int c) { return c - '0'; }
int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  Door door = {0};
  for (int i = 0; i < 40; i++) {
    door.flags ^= rand() % 4 ? 0 : IS_LOCKED;
    rand() % 2 ? (void)push(&door) : pull(&door);
    digit('0' + rand() % 10);
  }
}
EOF
tacit-cc door.c -o door
learn 60 ./door
for text in 'type Door' '& (IS_OPEN | IS_LOCKED)' '& ~IS_OPEN' 'return == JAMMED' 'return == FIRST_TRY' \
  "return == c - '0'" 'constant IS_LOCKED 4' 'typedef door_tag Door' 'door->opened == orig(door->opened) + 1'; do
  contains "$spec" "$text"
done
cp "$spec" first.tacit
exits 0 tacit infer -o "$spec"
cmp "$spec" first.tacit

# Details are enforced, and are last in the file. `show` has them only on request.
sed '/^#: The lines below are details/,$d' "$spec" > leading
contains leading 'type Door'
lacks leading ', detail'
lacks leading "c - '0'"
tacit show "$spec" > shown
lacks shown "c - '0'"
contains shown 'details (--all)'
exits 0 tacit show --function digit "$spec"
contains out "c - '0'"
exits 0 tacit show --top 1 "$spec"
contains out 'type Door'
tacit show --all "$spec" > by_hand.tacit
contains by_hand.tacit "c - '0'"
exits 0 tacit check by_hand.tacit -- ./door 70

mkdir edited
# checks STATUS SED: on a build with that edit.
checks() {
  sed "$2" door.c > edited/door.c
  tacit-cc edited/door.c -o later
  exits "$1" tacit check first.tacit -- ./later 71
  lacks out stale
}
checks 1 "s/c - '0'/c - '1'/"
checks 0 's/IS_OPEN 0x01/IS_OPEN 0x10/; s/JAMMED = -7/JAMMED = -9/'
seq 60 | tacit learn -o renumbered.tacit -- xargs -n1 ./later > /dev/null 2>&1
contains renumbered.tacit 'constant IS_OPEN 16'
checks 0 's/~IS_OPEN/~1/; s/return JAMMED/return -7/'
checks 1 's/return JAMMED/return -8/' # the name is gone, and the line is still enforced

# A decision on a line with numbers, as an earlier release wrote it, stands for the one with names.
cat > "$spec" <<'EOF'
tacit 2
type door_tag
  accepted invariant closed <= opened
function digit(int c)
  rejected ensures return == c - 48
EOF
exits 0 tacit infer -o "$spec"
lacks "$spec" "c - '0'"
contains "$spec" 'rejected   ensures return == c - 48'
exits 0 tacit show --function '^Door$' "$spec"
contains out 'accepted   invariant closed <= opened'
lacks "$spec" 'type door_tag'

printf 'tacit 3\nconstant A 1\nconstant A 2\n' > twice.tacit
refused 'twice.tacit:3:12: expected the name of a constant' tacit show twice.tacit

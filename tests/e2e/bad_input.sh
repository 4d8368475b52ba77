#!/usr/bin/env bash
# A bad file gives its name, the place and the cause, and status 2.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

echo 'int f(int count) { return count; } int main(void) { return f(0); }' > a.c
tacit-cc a.c -o a
tacit run -o good -- ./a
trace=$(echo good/*.trace)

refused 'absent.trace: cannot open: No such file' tacit infer absent.trace
refused '.tacit/traces: there is no such folder' tacit infer
: > empty.trace
refused 'empty.trace: byte 0: the file is empty' tacit infer empty.trace
refused 'a: byte 0: this is not a trace' tacit infer a
for size in 5 14 100 $(($(wc -c < "$trace") - 1)); do
  head -c "$size" "$trace" > cut.trace
  refused "cut.trace: byte $size: the trace is truncated" tacit infer cut.trace
done
cp "$trace" flipped.trace
printf 'XX' | dd of=flipped.trace bs=1 seek=60 conv=notrunc status=none
refused 'flipped.trace: byte 16: the trace is damaged' tacit infer flipped.trace
[ ! -e "$spec" ]

typo() {
  printf 'tacit 1\nfunction f\n  %s\n' "$1" > typo.tacit
  refused "$2" tacit check typo.tacit good
}
typo 'ensures return = count' "typo.tacit:3:18: '=' is not an operator"
typo 'ensures (return > 0' "typo.tacit:3:22: expected ')'"
typo 'ensure return > 0' "typo.tacit:3:3: unknown word 'ensure'"
typo 'ensures return == cuont' "typo.tacit:3:21: on exit from f, there is no variable 'cuont' here; did you mean 'count'?"
typo 'ensures sorted(count)' 'typo.tacit:3:11: on exit from f, count is not a sequence'
echo 'int f(int **all, int count) { return *all[count - 1]; }
int main(void) { int one = 0, *all[] = {&one, &one}; return f(all, 2); }' > pointers.c
tacit-cc pointers.c -o pointers
printf 'tacit 3\nfunction f\n  requires sorted(all)\n' > typo.tacit
refused 'has pointers, which can only be equal or not' tacit check typo.tacit -- ./pointers
refused 'empty.trace:1: the file is empty' tacit show empty.trace
refused 'a.c:1:1: this is not a spec' tacit infer good -o a.c
contains a.c 'int main'

echo 'depht = 3' > tacit.conf
refused 'tacit.conf:1: unknown setting "depht"' tacit-cc -c a.c

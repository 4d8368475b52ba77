#!/usr/bin/env bash
# A spec that is compiled in reports and aborts with no tacit process, and a new one is picked up.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cp "$root"/examples/queue/* .
tacit-cc -O2 queue.c simulate.c -o simulate
learn 60 ./simulate
./simulate 7 > expected

printf 'cmake_minimum_required(VERSION 3.25)\nproject(p C)\nadd_library(queue SHARED queue.c)
add_executable(simulate simulate.c)\ntarget_link_libraries(simulate queue)\n' > CMakeLists.txt
echo "enforce = $spec" > tacit.conf
export CCACHE_DIR=$PWD/cache
exits 0 cmake -B build -G Ninja -DCMAKE_C_COMPILER=tacit-cc -DCMAKE_C_COMPILER_LAUNCHER=ccache -DCMAKE_C_FLAGS=-O2
exits 0 ninja -C build
build/simulate 7 | cmp - expected

sed -i 's/q->count >= q->capacity/q->count > q->capacity/' queue.c
exits 0 ninja -C build
exits 134 build/simulate 101
contains out 'violated on exit from queue_put'
contains out 'held in '

# The library brings the runtime along to a plain program.
clang-19 simulate.c -Lbuild -lqueue -Wl,-rpath,"$PWD/build" -o plain
exits 134 ./plain 101

printf 'tacit 1\nfunction queue_new\n  requires capacity < 0\n' > "$spec"
is_newer() { touch "$spec" && [ "$spec" -nt build/simulate ] && [ "$spec" -nt build/libqueue.so ]; }
await is_newer
exits 0 ninja -C build
exits 134 build/simulate 7
contains out 'violated on entry to queue_new: capacity < 0'

printf 'tacit 1\nfunction queue_new\n  requires capcity < 0\n' > "$spec"
exits 1 tacit-cc -c queue.c
contains out "$spec:3:12"

# Exceptions, longjmp, loops and containers leave the checks in step.
cat > shapes.cc <<'EOF'
#include <csetjmp>
#include <stdexcept>
#include <vector>
struct Stack {
  std::vector<int> items;
  void push(int v) { items.push_back(v); if (v < 0) throw std::range_error("negative"); }
};
std::jmp_buf back;
void leave(const int *a, int n) { std::longjmp(back, 1 + a[n - 1]); }
int total(const int *a, int n) { int sum = 0; for (int i = 0; i < n; i++) sum += a[i]; return sum; }
int main(int argc, char **) {
  static int wide[200];
  for (volatile int i = 0; i < 200000; i = i + 1) if (!setjmp(back)) leave(wide, 200);
  Stack stack;
  try { stack.push(-argc); } catch (std::exception &) {}
  wide[1] = argc - 1;
  return total(wide, 3);
}
EOF
cat > "$spec" <<'EOF'
tacit 1
type Stack
  invariant size(items) < 5
function Stack::push
  throws all(items[] == -1)
function leave
  requires sorted(a)
function total
  requires sorted(a)
  loop for (int i = 0; i < n; i++)
    invariant sum <= 0
EOF
tacit-c++ -O2 -fverify-intermediate-code --tacit-loops=total --tacit-on-violation=continue shapes.cc -o shapes
exits 0 ./shapes
[ ! -s out ] || fail "$(cat out)"
exits 1 ./shapes again
contains out 'when Stack::push throws'
contains out 'items[] = [-2]'
contains out 'on entry to total: sorted(a)'
contains out 'sum = 1'
tacit-c++ --tacit-loops=total --tacit-on-violation=continue --tacit-enforce-sequences=no shapes.cc -o shapes
exits 1 ./shapes again
contains out 'sum = 1'
lacks out sorted

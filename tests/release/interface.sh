#!/usr/bin/env bash
# Prints what a script or a build can rely on in the tacit at BIN, one fact on each line.
# A release adds its facts to interface.txt, and none is ever taken out.
#   bash tests/release/interface.sh BIN
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

flags() {
  for command in '' $(tacit --help | sed -n '/^Subcommands/,/^$/s/^  \([a-z]\+\) .*/\1/p'); do
    tacit ${command:+"$command"} --help | sed -n '/^Options:/,/^$/p' > help
    grep -oE '^  -\S+' help | tr -d ' ' | tr , '\n' | sed "s/^/flag tacit $command /"
    sed -n 's/^  \(-\S*\) {\([a-z,]*\)}.*/\1 \2/p' help | while read -r flag choices; do
      tr , '\n' <<< "$choices" | sed "s/^/choice tacit $command ${flag%%,*} /"
    done
  done
}

settings() {
  echo 'int main(void) { return 0; }' > empty.c
  for setting in {in,ex}clude-{file,function}=x exclude-variable={x,'x in f'} system-header=x loops{,=f} depth=3 \
    max-elements=9 enforce=ledger.tacit enforce-sequences={yes,no} on-violation={abort,continue}; do
    echo "${setting/=/ = }" > one.conf
    if tacit-cc -c empty.c "--tacit-$setting"; then echo "setting as a flag $setting"; fi
    if tacit-cc -c empty.c --tacit-config=one.conf; then echo "setting in a file $setting"; fi
  done
  echo 'depth = x' > one.conf
  TACIT_CONFIG=one.conf tacit-cc -c empty.c 2>&1 | sed -n 's/.*one.conf:1:.*/variable TACIT_CONFIG/p' || true
  TACIT_CLANG=/absent tacit-cc -c empty.c 2>&1 | sed -n 's|.*/absent.*|variable TACIT_CLANG|p' || true
}

statuses() {
  echo './good 1; exit 1' > fails.sh
  printf 'tacit 1\nfunction fee\n  ensures return < 0\n' > other.tacit
  while read -r words; do
    status=0
    # shellcheck disable=SC2086
    tacit $words > /dev/null 2>&1 < /dev/null || status=$?
    echo "status $status of tacit $words"
  done <<'COMMANDS'
run -o more -- ./good 1
run -o more -- ./good 1 fail
run -o more -- ./absent
infer good.d -o new.tacit
infer absent
learn -o new.tacit -- ./good 1
summarize good.d -o all.summary
infer all.summary -o new.tacit
show ledger.tacit
show absent.tacit
check ledger.tacit good.d
check ledger.tacit -- ./bad 1
check ledger.tacit -- true
check ledger.tacit -- sh fails.sh
diff ledger.tacit ledger.tacit
diff ledger.tacit other.tacit
diff ledger.tacit absent.tacit
diff good.d good.d
diff good.d bad.d
why ledger.tacit fee return>0
why ledger.tacit absent return>0
review ledger.tacit good.d --html page.html
review ledger.tacit --accept 0000000000
annotate ledger.tacit ledger.c -- -DSTEP=1 -DFEE=10
export good.d --to dtrace -o all.dtrace
completion bash
absent
COMMANDS
}

# fields NAME COMMAND ARGUMENT...: each path in the JSON that it prints, with the type of its value.
fields() {
  keep_report report tacit "$2" --format json "${@:3}"
  jq -r --arg name "$1" 'paths as $path | (getpath($path) | type) as $type | select($type != "null")
    | select($path[-2] != "values") | "field \($name) \($path | map(strings) | join(".")) \($type)"' report
}

header() {
  cat > uses.cc <<'SOURCE'
#include <gtest/gtest.h>
#include <tacit_gtest.h>
TACIT_IGNORE int ignored(int x) { return x; }
int marked(int x) { TACIT_RECORD("half", x, x / 2); return ignored(x); }
TEST(Suite, Case) { marked(1); }
TEST(Own, Runs) {
  tacit_begin_run("begun"); marked(2); tacit_end_run();
  tacit_begin_run("asked"); marked(3);
  if (tacit_check_run()) puts("header tacit_check_run");
}
SOURCE
  tacit-c++ uses.cc -lgtest -lgtest_main -o uses
  printf 'tacit 1\nfunction marked\n  mark half\n    invariant x != 3\n' > uses.tacit
  exits 1 sh -c 'tacit check uses.tacit --format json -- ./uses > report'
  grep '^header' out
  jq -r '.runs[] | "header run \(.test) \(.verdict)"' report
  tacit learn --all -o uses.tacit -- ./uses > /dev/null
  grep -q '^function ignored' uses.tacit || echo 'header TACIT_IGNORE'
  g++ -fsyntax-only -I "$bin/../lib/tacit/include" uses.cc && echo 'header under another compiler'
}

package() {
  cat > CMakeLists.txt <<'SOURCE'
cmake_minimum_required(VERSION 3.18)
project(p C)
enable_testing()
find_package(Tacit 0.1 REQUIRED)
add_executable(ledger ledger.c)
target_compile_definitions(ledger PRIVATE STEP=1 FEE=10)
target_link_libraries(ledger Tacit::headers)
tacit_instrument(ledger GTEST SETTINGS depth=2)
tacit_add_tests(NAME spec SPEC ledger.tacit STRICT WORKING_DIRECTORY . LEARN_OPTIONS --all CHECK_OPTIONS -v
                COMMAND ledger 1)
add_custom_target(version ALL Tacit::tacit --version)
SOURCE
  cmake -B built -G Ninja "-DCMAKE_PREFIX_PATH=$bin/.." > /dev/null
  cmake --build built > /dev/null
  echo 'cmake tacit_instrument, Tacit::headers and Tacit::tacit'
  ctest --test-dir built -C Learn -L tacit | sed -n 's/.*Test *#.: \(\S*\) .*Passed.*/cmake test \1/p'
  cmake --build built --target spec.learn > /dev/null && echo 'cmake target spec.learn'
}

cp "$root"/tests/release/ledger.* .
tacit-cc -DSTEP=1 -DFEE=10 ledger.c -o good
tacit-cc -DSTEP=2 -DFEE=10 ledger.c -o bad
seq 12 | tacit run -o good.d -- xargs -n1 ./good
seq 12 | tacit run -o bad.d -- xargs -n1 ./bad
{
  flags
  settings
  statuses
  sed 's/^function fee.*/&\n  unsteady   amount/' ledger.tacit > unsteady.tacit
  fields show show unsteady.tacit
  tacit-cc -DSTEP=2 -DFEE=10 -Dbalance=total ledger.c -o changed
  fields check check ledger.tacit -- ./changed 1
  fields runs runs ledger.tacit bad.d
  fields reduce runs ledger.tacit good.d --reduce
  fields explain explain --pass good.d --fail bad.d --predict more
  header
  package
} | LC_ALL=C sort -u

# shellcheck shell=bash
# Each end-to-end test sources this, and then runs in an empty folder with tacit on its PATH.
#   bash tests/e2e/NAME.sh build/bin
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
bin=$(cd "${1:-$root/build/bin}" && pwd)
PATH=$bin:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "${BASH_SOURCE[0]}:$LINENO: failed: $BASH_COMMAND" >&2' ERR
cd "$work"
ulimit -c 0
spec=invariants.tacit

fail() {
  echo "${BASH_SOURCE[-1]}:${BASH_LINENO[-2]}: $*" >&2
  exit 1
}

# contains FILE TEXT, lacks FILE TEXT
contains() { grep -qF -- "$2" "$1" || fail "expected '$2' in: $(cat "$1")"; }
lacks() { if [ ! -f "$1" ] || grep -F -- "$2" "$1"; then fail "did not expect '$2' in $1"; fi; }

# exits STATUS CMD...: keeps what it prints in ./out
exits() {
  local wanted=$1 status=0
  "${@:2}" > out 2>&1 || status=$?
  [ "$status" = "$wanted" ] || fail "status $status, not $wanted, from ${*:2}: $(cat out)"
}

# refused TEXT CMD...: it fails with status 2, and says so.
refused() {
  exits 2 "${@:2}"
  contains out "$1"
}

# await CMD...: waits until it succeeds.
await() {
  for _ in $(seq 1200); do
    "$@" && return
    sleep 0.05
  done
  fail "gave up waiting for: $*"
}

# learn RUNS CMD...: runs CMD 1, CMD 2, ..., infers a spec, and checks that those runs pass it.
learn() {
  seq 1 "$1" | tacit run --fresh -- xargs -n1 "${@:2}" > /dev/null
  exits 0 tacit infer -o "$spec"
  exits 0 tacit check --strict "$spec"
}

# states FUNCTION EXPR: the spec says so, or implies it.
states() {
  exits 0 tacit why "$spec" "$1" "$2"
  grep -qE 'the spec states it|follows from$' out || fail "$(cat out; tacit show "$spec")"
}

# held FUNCTION EXPR: some sample tests it, and none breaks it.
held() {
  exits 0 tacit why "$spec" "$1" "$2"
  if ! grep -qE ' holds|it held' out || grep -q refuted out; then
    fail "$(cat out)"
  fi
}

# unknown FUNCTION EXPR: its variables are there, and always missing.
unknown() {
  exits 0 tacit why "$spec" "$1" "$2"
  contains out 'no sample tests it'
}

# broken TEXT COUNT CMD...: CMD breaks the line that many times, live and in its stored traces.
broken() {
  local count report
  tacit run --fresh -- "${@:3}" > /dev/null
  tacit check --format json "$spec" > stored.json || true
  tacit check --format json "$spec" -- "${@:3}" > live.json 2> /dev/null || true
  for report in stored.json live.json; do
    count=$(jq --arg text "$1" '[.runs[].violations[] | select(.text == $text).count] | add // 0' "$report")
    [ "$count" = "$2" ] || fail "$report: '$1' was broken $count times, not $2"
  done
}

# sections_of NAME: how many functions of that name the spec has.
sections_of() {
  tacit show --format json "$spec" |
    jq --arg name "$1" '[.invariants[] | select(.function | startswith($name)) | [.signature, .file]] | unique | length'
}

# id_of TEXT: the id of the spec's first line with that text.
id_of() { tacit show --format json "$spec" | jq -er --arg text "$1" 'first(.invariants[] | select(.text == $text)).id'; }

# use_installed: installs tacit, moves it to $prefix, and puts that on the PATH instead.
use_installed() {
  prefix="$work/moved é"
  cmake --install "$bin/.." --prefix "$work/first" > /dev/null
  mv "$work/first" "$prefix"
  PATH=$prefix/bin:${PATH#*:}
}

# use_git: commits need no settings of the user's, and `tacit compare` keeps its files in $work.
use_git() {
  export GIT_{AUTHOR,COMMITTER}_NAME=test GIT_{AUTHOR,COMMITTER}_EMAIL=test@example.invalid
  export GIT_CONFIG_GLOBAL=$work/gitconfig XDG_CACHE_HOME=$work/cache
  git config --global protocol.file.allow always
}

# follow_tutorial PAGE FOLDER: the page's workflow must pass on main, and fail on the branch `change`.
follow_tutorial() {
  use_installed
  use_git
  export GITHUB_STEP_SUMMARY=$work/summary
  python3 "$root/tests/run_page.py" "$root/docs/$1"
  lacks "$2/.github/workflows/tacit.yml" '${{' # a fork gets no variables and no secrets
  sed -n 's/^ *- run: //p' "$2/.github/workflows/tacit.yml" | grep -v apt-get | sed 's/--api/& --time 1/' > steps
  git clone -q -b main "$2" on-main
  git clone -q -b change "$2" on-change
  exits 0 env -C on-main bash -e ../steps
  if env -C on-change bash -e ../steps > out 2>&1; then fail "the workflow passed: $(cat out)"; fi
  contains summary 'got the same inputs'
}

# same_as_plain COMPILER ARGS...: the output and the status equal a plain build's, recording or not.
same_as_plain() {
  local plain=("${TACIT_CLANG:-clang-19}") expected
  [ "$1" = tacit-cc ] || plain+=(--driver-mode=g++)
  "${plain[@]}" "${@:2}" -o plain
  "$@" -o subject
  expected=$(./plain 2>&1; echo "status $?")
  [ "$(./subject 2>&1; echo "status $?")" = "$expected" ] || fail "dormant, it differs from: $expected"
  [ "$(tacit run --fresh -- ./subject 2>&1; echo "status $?")" = "$expected" ] ||
    fail "recording, it differs from: $expected: $(tacit run -- ./subject 2>&1)"
}

# shellcheck shell=bash
# Each end-to-end test sources this, and then runs in an empty folder with tacit on its PATH.
#   bash tests/e2e/NAME.sh build/bin
set -Eeuo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
bin=$(cd "${1:-$root/build/bin}" && pwd)
PATH=$bin:$PATH
work=$(mktemp -d)

# The status of a subshell is often lost, as in `[ "$(a)" = "$(b)" ]`, so it leaves a file.
end_as_failed() {
  [ "$BASHPID" = $$ ] || touch "$work.failed"
  exit 1
}

clean_up() {
  rm -rf "$work"
  if rm "$work.failed" 2> /dev/null; then exit 1; fi
}

trap clean_up EXIT
trap 'echo "${BASH_SOURCE[0]}:$LINENO: failed: $BASH_COMMAND" >&2; end_as_failed' ERR
cd "$work"
ulimit -c 0
spec=invariants.tacit

fail() {
  echo "${BASH_SOURCE[-1]}:${BASH_LINENO[-2]}: $*" >&2
  end_as_failed
}

# contains FILE TEXT, lacks FILE TEXT
contains() {
  [[ -n $2 && $2 != *$'\n'* ]] || fail "grep needs one line of text, not '$2'"
  grep -qF -- "$2" "$1" || fail "expected '$2' in: $(cat "$1")"
}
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

# keep_report FILE CMD...: keeps the JSON that CMD prints, whatever its verdict. An empty file
# would pass any `jq -e`.
keep_report() {
  local status=0
  "${@:2}" > "$1" 2> "$1.errors" || status=$?
  if ((status > 3)) || [ "$(jq type "$1")" != '"object"' ]; then
    fail "no report, and status $status, from ${*:2}: $(cat "$1" "$1.errors")"
  fi
  rm "$1.errors"
}

# search_until REGEX STATUS CMD...: like `exits`, for a search with `--time SECONDS`. A busy machine
# does less in that time, so SECONDS grows until the report has the finding, or the count, in REGEX.
search_until() {
  local seconds status command=("${@:3}")
  for seconds in 3 10 40 160; do
    status=0
    "${command[@]/#SECONDS/$seconds}" > out 2>&1 || status=$?
    if [ "$status" = "$2" ] && grep -qzE -- "$1" out; then return; fi
    [ "$status" != 1 ] || [ "$2" = 1 ] || break # more time must not hide a false finding
  done
  fail "status $status, and not $2 with '$1', from ${*:3}: $(cat out)"
}
# For search_until: a count of at least 1,000.
# shellcheck disable=SC2034
thousands='[0-9],[0-9]{3}'

# await CMD...: waits until it succeeds.
await() {
  for _ in $(seq 4000); do
    if "$@"; then return; fi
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
  keep_report stored.json tacit check --format json "$spec"
  keep_report live.json tacit check --format json "$spec" -- "${@:3}"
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
  export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.invalid
  export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.invalid
  export GIT_CONFIG_GLOBAL=$work/gitconfig XDG_CACHE_HOME=$work/cache
  git config --global protocol.file.allow always
}

# enter_new_repository FOLDER
enter_new_repository() {
  git init -q -b main "$1"
  cd "$1"
}

# commit_all MESSAGE
commit_all() {
  git add .
  git commit -qm "$1"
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
  exits 1 env -C on-change bash -e ../steps
  contains summary 'got the same inputs'
}

# outcome_of CMD...: prints its output and its status.
outcome_of() { "$@" 2>&1 && echo 'status 0' || echo "status $?"; }

# same_as_plain COMPILER ARGS...: the output and the status equal a plain build's, recording or not.
same_as_plain() {
  local plain=("${TACIT_CLANG:-clang-19}") expected
  [ "$1" = tacit-cc ] || plain+=(--driver-mode=g++)
  "${plain[@]}" "${@:2}" -o plain
  "$@" -o subject
  expected=$(outcome_of ./plain)
  [ "$(outcome_of ./subject)" = "$expected" ] || fail "dormant, it differs from: $expected"
  [ "$(outcome_of tacit run --fresh -- ./subject)" = "$expected" ] ||
    fail "recording, it differs from: $expected: $(tacit run -- ./subject 2>&1)"
}

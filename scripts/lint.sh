#!/usr/bin/env bash
# Runs the formatter and the linters. It needs the build folder that scripts/test.sh makes.
# The programs under examples/ and benchmarks/ are subjects to instrument, and are left alone.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-deps.sh lint
git ls-files '*.cc' '*.h' ':!examples' ':!benchmarks/*/*' | xargs clang-format-19 --dry-run --Werror
git ls-files '*.sh' .ci/run | xargs shellcheck
git ls-files 'tests/*.sh' | xargs python3 tests/dead_checks.py
git ls-files '*.md' | xargs python3 tests/doc_links.py
flake8 benchmarks tests
mypy --strict benchmarks
export NODE_PATH=/usr/share/nodejs # where Debian keeps them, for a Node.js from elsewhere
eslint --format unix review/page
tsc --project review/page
jq -r '.[].file' build/compile_commands.json | sort -u |
  xargs -d '\n' -P "$(nproc)" -n 1 clang-tidy-22 -p build --config-file .clang-tidy --quiet 2>&1 |
  { grep -v ' warnings generated\.$' || true; }

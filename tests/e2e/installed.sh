#!/usr/bin/env bash
# An installation that was moved runs the README's example, and the package has the same files.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

use_installed
use_git
# A Debug build's debugging information does name the source.
find "$prefix"/{bin,lib} -type f ! -path '*aarch64*' \( -executable -o -name '*.a' -o -name '*.so' \) -exec strip --strip-debug {} +
exits 1 grep -rlF -e "$root/" -e "$(dirname "$bin")" -e "$work" "$prefix"
python3 "$root/tests/run_page.py" "$root/README.md" 'A first example'
cd queue
exits 0 tacit annotate queue.tacit queue.c --all --
contains out '+    assert('
tacit review queue.tacit --html page.html
contains page.html 'queue_put'
contains page.html '"kind": "histogram"' # the README's `learn` left it some evidence
ln -s "$prefix/bin/tacit-cc" linked-cc
./linked-cc -c queue.c
cp "$prefix/bin/tacit-cc" copied-cc
refused 'lib/tacit: there is no such folder' ./copied-cc -c queue.c

exits 0 cpack --config "$bin/../CPackConfig.cmake" -B package
dpkg-deb --field package/tacit_*.deb Depends > depends
for name in clang-19 libclang-cpp19 libz3 libzstd; do contains depends "$name"; done
lacks depends -dev
dpkg-deb --extract package/tacit_*.deb unpacked
diff <(cd "$prefix" && find . | sort) <(cd unpacked/usr && find . | sort)

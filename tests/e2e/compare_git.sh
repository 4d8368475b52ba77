#!/usr/bin/env bash
# `tacit compare` works in checkouts as people have them, and no build can harm one through git.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

use_git
git init -q -b main dependency
echo '#define STEP 1' > dependency/step.h
git -C dependency add .
git -C dependency commit -qm step
enter_new_repository project
git submodule -q add ../dependency old
mkdir docs extra
echo 'Words.' > docs/page
echo '-DBONUS=5' > extra/flags
echo 'plain' > secret
echo 'secret filter=rot' > .gitattributes
git config filter.rot.clean 'tr a-z n-za-m'
git config filter.rot.smudge 'tr a-z n-za-m'
echo out > .gitignore
cat > next.c <<'END'
#ifndef BONUS
#define BONUS 0
#endif
int next(int x) { return x + STEP + BONUS; }
const char *version(void) { return VERSION; }
END
cat > test_next.c <<'END'
#include <stdio.h>
int next(int);
const char *version(void);
int main(void) { return printf("%d %s\n", next(1), version()) < 0; }
END
cat > check.sh <<'END'
set -e
grep -qx plain secret
version=$(git describe --tags --dirty --long)-$(git status --porcelain | grep -vc ' t$' || true)
$CC -DVERSION="\"$version\"" $(cat extra/flags) -include */step.h $(git ls-files '*.c') -o t
./t
END
commit_all base
git tag v1
compare() { tacit compare "$@" -- sh check.sh; }

# A branch moves a submodule and a source, and stops filtering a file. Meanwhile main moves on.
git switch -qc topic
git mv old new
git mv next.c step.c
git rm -q .gitattributes
git add --renormalize .
git commit -qm 'Tidy up'
git worktree add -q ../other main
sed -i 's/x + STEP/x - STEP/' ../other/next.c
git -C ../other commit -qam 'Count down'
exits 0 compare main
contains out 'so the base is their merge base'
lacks out 'is empty'
exits 1 compare main --exact
contains out 'which count as changes'

# While main is being merged, its changes are not the branch's.
exits 0 git merge -q --no-commit main
exits 0 compare main
git merge --abort

# A hook's variables lead neither tacit nor a build astray.
cat > ../wild.sh <<'END'
sh check.sh || exit
git tag -d v1; git branch -D main; git rm -rqf --cached .; git push --mirror; git gc -q --prune=now
git config user.name intruder
git tag v1; git reset -q
END
cat > .git/hooks/pre-commit <<END
#!/bin/sh
exec tacit compare HEAD -- sh '$work/wild.sh'
END
chmod +x .git/hooks/pre-commit
state() { git for-each-ref refs/tags refs/heads/main && git ls-files && cat .git/config; }
state > ../before
echo '/* Steps. */' >> step.c
exits 0 git --git-dir="$PWD/.git" commit -am 'A comment'
contains out 'compared with'
state | cmp - ../before
git fsck --no-progress --no-dangling
rm .git/hooks/pre-commit

# Both versions are as sparse as the checkout, though the base is cached with all its files.
exits 0 compare v1
git sparse-checkout set --cone docs
exits 0 compare v1
contains out 'this checkout is sparse'
git sparse-checkout disable

# A squash indents the trailers of its commits.
sed -i 's/x + STEP/x + 2 * STEP/' step.c
git commit -qam 'Take two steps' --trailer 'Tacit-Accept: next'
git switch -qc squashed HEAD~
exits 0 git merge --squash topic
git commit -q --no-edit
exits 0 compare v1

# CI checks out one merge commit, without its history.
git switch -qc target topic~
git tag v2
git switch -qc merge
git merge -q --no-ff --no-edit topic
git clone -q --depth 1 --no-single-branch --recurse-submodules "file://$PWD" ../shallow
cd ../shallow
exits 1 compare origin/target
contains out 'this shallow clone may lack commits since the base, and their trailers'
refused 'no commit in common in this shallow clone' compare origin/main

#!/usr/bin/env bash
# compare --api finds what the tests miss in a C library, as tests that any compiler builds, and
# finds nothing in what only misuse could show.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

use_git
RANDOM=7
limit=$((300 + RANDOM % 900))
enter_new_repository project
cat > tree.h <<EOF
#include <stddef.h>
typedef struct tree tree;
#define TREE_SHOW_DEPTH 1
#define TREE_SHOW_QUOTES 2
#define TREE_SHOW_COUNT 4
tree *tree_new(const char *name);
void tree_free(tree *node);
int tree_adopt(tree *parent, tree *child);
tree *tree_grow(tree *parent, const char *name);
tree *tree_first(tree *node);
int tree_height(const tree *node);
char *tree_show(const tree *node, int options);
size_t tree_copy_name(const tree *node, char *buffer, size_t size);
void tree_visit(const tree *node, void (*visit)(const char *, void *), void *data);
int tree_printf(const char *format, ...);
EOF
cat > tree.c <<EOF
#include "tree.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct tree { char *name; tree *first, *next; int depth; };
tree *tree_new(const char *name) {
  tree *node = calloc(1, sizeof *node);
  node->name = strdup(name);
  return node;
}
void tree_free(tree *node) {
  while (node->first) { tree *child = node->first; node->first = child->next; tree_free(child); }
  free(node->name);
  free(node);
}
int tree_adopt(tree *parent, tree *child) {
  child->next = parent->first;
  parent->first = child;
  return 1;
}
tree *tree_grow(tree *parent, const char *name) {
  tree *child = tree_new(name);
  child->depth = parent->depth + 1;
  tree_adopt(parent, child);
  return child;
}
tree *tree_first(tree *node) { return node->first; }
static int height(const tree *node, int depth) {
  if (depth > $limit) return -1;
  return node->first ? height(node->first, depth + 1) : depth;
}
int tree_height(const tree *node) { return height(node, 0); }
static const char *quote_for(const char *name) { return strchr(name, '"') ? "*/" : "\""; }
char *tree_show(const tree *node, int options) {
  char *text = malloc(strlen(node->name) + 32);
  const char *quote = options & TREE_SHOW_QUOTES ? quote_for(node->name) : "";
  sprintf(text, "%s%s%s %d", quote, node->name, quote, options & TREE_SHOW_DEPTH ? node->depth : 0);
  return text;
}
size_t tree_copy_name(const tree *node, char *buffer, size_t size) {
  size_t length = strlen(node->name);
  if (length >= size) return 0;
  memcpy(buffer, node->name, length + 1);
  return length;
}
void tree_visit(const tree *node, void (*visit)(const char *, void *), void *data) {
  for (const tree *child = node->first; child; child = child->next) visit(child->name, data);
}
EOF
cat > test.c <<'EOF'
#include "tree.h"
#include <stdlib.h>
int main(void) {
  tree *root = tree_new("root");
  tree_adopt(root, tree_new("leaf"));
  char buffer[16];
  free(tree_show(root, TREE_SHOW_DEPTH));
  int is_right = tree_height(root) == 1 && tree_copy_name(root, buffer, sizeof buffer) == 4;
  tree_free(root);
  return !is_right;
}
EOF
commit_all 'A tree'
cd ..
# shellcheck disable=SC2016
build='$CC tree.c test.c -o test && ./test'
compare() { env -C project tacit compare HEAD --api "$@" -- sh -c "$build"; }
change() { git -C project checkout -q . && sed -i "$@" project/tree.c; }
git -C project show HEAD:tree.c > old.c
passes() {
  gcc -std=gnu99 -Wall -Werror -I project "$1" -x c "$2" -o plain || fail "it does not build: $(cat "$2")"
  { ./plain; } 2> /dev/null
}

# Each of four causes gets a test. The search ends when it has blamed all that was edited.
change -e 's|? "\*/" :|? "/*" :|' -e "s/depth > $limit/depth >= $limit/" \
  -e 's/length >= size/length > size/' -e 's/visit(child->name, data)/visit(strdup(child->name), data)/'
search_until '(passes on the base.*){4}' 1 compare --time SECONDS --keep "$work/found"
contains out 'tree.c:33: quote_for is changed so that tree_show gives another result'
contains out 'not called, since it is variadic, and no test shows what it takes: tree_printf'
contains out 'tree_visit leaks memory'
contains found/test_quote_for.c 'TREE_SHOW_QUOTES'
contains found/test_height.c 'for (int lap = 0;'
for name in quote_for height tree_visit tree_copy_name; do
  passes old.c "found/test_$name.c" || fail "it fails on the base: $(cat "found/test_$name.c")"
  if passes project/tree.c "found/test_$name.c"; then fail "it passes: $(cat "found/test_$name.c")"; fi
done
passes project/tree.c found/test_quote_for.c.new
if passes old.c found/test_quote_for.c.new; then fail "the updated test passes on the base"; fi
[ "$(git -C project status --porcelain)" = ' M tree.c' ]

# A report for scripts has the test too, and an acceptance covers it.
change 's|? "\*/" :|? "/*" :|'
compare --time 300 --format json --accept quote_for > report.json 2> /dev/null
jq -e '.findings[0] | .accepted and .test.calls <= 4 and (.test.source | contains("tree_show"))' report.json > /dev/null

# These differ only if a node is freed or adopted twice, or is used once it is freed.
change -e 's/  free(node->name);/  free(node->name); node->depth = 99; node->name = 0;/' \
  -e 's/struct tree { /struct tree { long spare[5]; /' \
  -e 's/  child->next = parent->first;/  if (parent == child || parent->first == child) return 0;\n&/'
search_until "$thousands new sequences called" 0 compare --time SECONDS

# Without a header that the tests call into, there is nothing to search.
git -C project checkout -q .
echo 'void *tree_new(const char *); void tree_free(void *); int main(void) { tree_free(tree_new("a")); }' > project/test.c
git -C project commit -qam 'No header'
refused 'no test called a function that a header of the library declares' compare --time 1

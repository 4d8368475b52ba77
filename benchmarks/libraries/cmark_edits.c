// Parses a random document, edits its tree at random, and prints all that the interface shows of
// it.
#include <cmark.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 4000, EDITS = 60 };
static const char* const pieces[] = {
    "word ", "*a* ", "**b c** ", "_d **e** f_ ", "[g](h) ", "![i *j*](k) ", "`l` ", "\n",
    "\n\n",  "\n- ", "\n  - ",   "\n> ",         "\n# ",    "\n1. ",        "* ",   "[ "};
static cmark_node* nodes[MOST];
static int count;

static void list(cmark_node* node) {
  for (; node != NULL && count < MOST; node = cmark_node_next(node)) {
    nodes[count++] = node;
    list(cmark_node_first_child(node));
  }
}

static int number_of(cmark_node* node) {
  for (int i = 0; i < count; ++i) {
    if (nodes[i] == node) {
      return i;
    }
  }
  return node == NULL ? -1 : -2;
}

static void print_links(cmark_node* node) {
  printf("%d %d %d %d %d\n", number_of(cmark_node_parent(node)), number_of(cmark_node_next(node)),
         number_of(cmark_node_previous(node)), number_of(cmark_node_first_child(node)),
         number_of(cmark_node_last_child(node)));
}

static void edit(cmark_node* document, cmark_node* node, cmark_node* other) {
  static int (*const moves[])(cmark_node*,
                              cmark_node*) = {cmark_node_insert_before, cmark_node_insert_after,
                                              cmark_node_prepend_child, cmark_node_append_child};
  const int choice = rand() % 16;
  if (choice < 12) {
    // cmark lets a node be inserted beside itself, which makes a cycle.
    moves[choice % 4](node, other == node ? NULL : other);
  } else if (choice == 12) {
    cmark_consolidate_text_nodes(document);
  } else if (choice == 13) {
    cmark_node_free(node);
  } else {
    cmark_node* fresh = cmark_node_new(cmark_node_get_type(node));
    if (choice == 14 && cmark_node_replace(node, fresh)) {
      print_links(node);
      cmark_node_free(node);
    } else if (!cmark_node_insert_after(node, fresh)) {
      cmark_node_free(fresh);
    }
  }
}

int main(int argc, char** argv) {
  static char text[4096];
  srand(atoi(argv[argc - 1]));
  for (int i = 0; i < 150; ++i) {
    strcat(text, pieces[rand() % (sizeof pieces / sizeof *pieces)]);
  }
  cmark_node* document = cmark_parse_document(text, strlen(text), CMARK_OPT_DEFAULT);
  for (int i = 0; i < EDITS; ++i) {
    count = 0;
    list(document);
    for (int each = 0; each < count && i % 10 == 0; ++each) {
      print_links(nodes[each]);
    }
    if (count > 1) {
      cmark_node* node = nodes[1 + rand() % (count - 1)];
      edit(document, node, nodes[1 + rand() % (count - 1)]);
    }
  }
  puts(cmark_render_xml(document, CMARK_OPT_DEFAULT));
  cmark_node_free(document);
}

/* A library that reads a short list many times, in memory that its host provides. */
struct link { struct link *next; const char *name; int weight; };
enum { links = 8, rounds = 100000 };

static int weigh(const struct link *link) { return link->weight + link->name[0]; }

int work(void *(*take)(unsigned long)) {
  struct link *head = 0;
  for (int i = 0; i < links; i++) {
    struct link *link = take(sizeof *link);
    char *name = take(2);
    name[0] = 'a' + i, name[1] = 0;
    *link = (struct link){head, name, i};
    head = link;
  }
  int sum = 0;
  for (int round = 0; round < rounds; round++)
    for (const struct link *link = head; link; link = link->next) sum += weigh(link);
  return sum;
}

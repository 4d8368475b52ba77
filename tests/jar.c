#include <stdlib.h>
typedef struct jar { int level, room; } Jar;
typedef struct lid { int turns; } Lid;
int spills, idle;
void jar_open(Jar *jar, int room) { jar->level = 0, jar->room = room; }
int jar_fill(Jar *jar, int amount) { return jar->level > jar->room ? spills++ : (jar->level += amount); }
void jar_poke(Jar *jar) {}
void jar_close(Jar *jar) { jar->room = 0; }
int unused(Lid *lid) { return idle + lid->turns; }
int main(int argc, char **argv) {
  Jar jar;
  jar_open(&jar, 2 + atoi(argv[1]));
  for (int i = 0; i < 70; i++) jar_fill(&jar, 1);
  jar_poke(&jar);
  jar_close(&jar);
  if (argc > 2) jar_poke(&jar);
}

// Five linked structures under seeded random calls: linked SEED [FAULT [SIZE]]. Each fault drops or
// misdirects one store. No name says what a link is for.
#include <stdlib.h>

static int fault;

typedef struct car { struct car *a, *b; int weight; } Car;
struct train { struct car *p, *q; int n; };

void couple(struct train *train, int weight) {
  struct car *car = malloc(sizeof *car), *before = NULL, *after = train->p;
  while (after && after->weight < weight) before = after, after = after->a;
  car->weight = fault == 1 && before ? before->weight - 1 : weight;
  car->a = after;
  car->b = before;
  if (before) before->a = car; else train->p = car;
  if (!after) train->q = car; else if (fault != 2) after->b = car;
  train->n++;
}

void uncouple(struct train *train, int place) {
  struct car *car = train->p;
  while (place-- > 0) car = car->a;
  if (car->b) car->b->a = car->a; else train->p = car->a;
  if (car->a) car->a->b = fault == 3 ? car->a : car->b; else if (fault != 4) train->q = car->b;
  train->n -= fault != 5;
  free(car);
}

struct hook { struct hook *cw, *ccw; };
struct rail { struct hook home; long hung; };

void open_rail(struct rail *rail) { rail->home.cw = rail->home.ccw = &rail->home, rail->hung = 0; }

void hang(struct rail *rail, struct hook *hook) {
  hook->cw = fault == 6 ? NULL : &rail->home;
  hook->ccw = rail->home.ccw;
  hook->ccw->cw = rail->home.ccw = hook;
  rail->hung += 1;
}

// The hook keeps its links.
void unhang(struct rail *rail, struct hook *hook) {
  hook->ccw->cw = hook->cw;
  hook->cw->ccw = hook->ccw;
  rail->hung -= 1;
}

struct fork { struct fork *way[2]; int mark; };

struct fork *plant(struct fork *top, int mark, int depth) {
  if (!top) {
    top = calloc(1, sizeof *top);
    top->mark = mark;
    return top;
  }
  int side = top->mark < mark;
  side ^= fault == 7 && depth == 0 && top->way[0] && top->way[1];
  top->way[side] = plant(top->way[side], mark, depth + 1);
  if (fault == 8 && !top->way[!side]) top->way[!side] = top->way[side];
  return top;
}

struct box { struct box *u, *v, *w; };

void nest(struct box *outer, struct box *inner) {
  inner->u = fault == 9 && outer->v ? outer->v : outer;
  inner->w = outer->v;
  outer->v = inner;
}

struct twig { struct twig *x, *y, *z; int rank; };
static struct twig bud;

// Every leaf is the bud, which leads back to whatever was grown last.
void grow(struct twig *trunk, int rank) {
  struct twig *twig = malloc(sizeof *twig), **place = &trunk->x;
  for (; *place != &bud; place = rank < trunk->rank ? &trunk->x : &trunk->y) trunk = *place;
  *twig = (struct twig){&bud, &bud, fault == 10 ? twig : trunk, rank};
  bud.z = *place = twig;
}

int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  fault = argc > 2 ? atoi(argv[2]) : 0;
  int size = argc > 3 ? atoi(argv[3]) : 12 + rand() % 12;
  struct train train = {0};
  struct rail rail;
  struct fork *top = NULL;
  struct hook *hooks = calloc(size, sizeof *hooks);
  struct box *boxes = calloc(size + 1, sizeof *boxes);
  struct twig trunk = {&bud, &bud, NULL, 1000};
  open_rail(&rail);
  for (int i = 0; i < size; i++) {
    couple(&train, rand() % 1000);
    if (i % 3 == 2) uncouple(&train, i % 2 ? train.n - 1 : rand() % train.n);
    hang(&rail, &hooks[i]);
    if (i % 4 == 3) unhang(&rail, &hooks[i - 1 - rand() % 2]);
    top = plant(top, rand() % 1000, 0);
    grow(&trunk, rand() % 1000);
    nest(&boxes[rand() % (i + 1)], &boxes[i + 1]);
  }
}

/* Uses three libraries correctly, unless FAULT names one of the mistakes: misuses SEED */
#define NDEBUG
#define XXH_INLINE_ALL
#define STBCC_GRID_COUNT_X_LOG2 5
#define STBCC_GRID_COUNT_Y_LOG2 5
#define STB_CONNECTED_COMPONENTS_IMPLEMENTATION
#define STB_RECT_PACK_IMPLEMENTATION
#include <stb/stb_connected_components.h>
#include <stb/stb_rect_pack.h>
#include <stdlib.h>
#include <xxhash.h>

static int misuse;

static void hash(void) {
  XXH32_state_t *state = XXH32_createState();
  if (misuse == 1) XXH32_digest(state); /* before any reset */
  for (int message = rand() % 3; message >= 0; message--) {
    if (misuse != 2) XXH32_reset(state, rand()); /* never seeded */
    for (int part = rand() % 3; part > 0; part--) XXH32_update(state, "some bytes", misuse == 2 ? 0 : 1 + rand() % 10);
    XXH32_digest(state);
  }
  if (misuse != 3) XXH32_freeState(state); /* leaked */
  if (misuse == 4) XXH32_digest(state);    /* after it was freed */
}

static void connect(void) {
  static unsigned char map[32 * 32];
  stbcc_grid *grid = calloc(1, stbcc_grid_sizeof());
  if (misuse == 5) stbcc_query_grid_open(grid, 0, 0); /* before it is set up */
  stbcc_init_grid(grid, map, 32, 32);
  for (int batch = 1 + rand() % 3; batch >= 0; batch--) {
    if (misuse != 6 || batch > 0) stbcc_update_batch_begin(grid); /* an end with no begin */
    if (misuse == 7) stbcc_update_batch_begin(grid);              /* begun twice */
    for (int i = rand() % 3; i > 0; i--) stbcc_update_grid(grid, rand() % 32, rand() % 32, rand() % 2);
    if (misuse == 8) stbcc_get_unique_id(grid, 1, 1);           /* a query within a batch */
    if (misuse != 9 || batch > 0) stbcc_update_batch_end(grid); /* never ended */
    for (int i = misuse == 9 ? 0 : rand() % 3; i > 0; i--) {
      if (rand() % 2) stbcc_query_grid_open(grid, rand() % 32, rand() % 32);
      else stbcc_get_unique_id(grid, rand() % 32, rand() % 32);
    }
  }
  free(grid);
}

static void pack(void) {
  stbrp_node nodes[32];
  stbrp_rect rects[2] = {{.w = 1 + rand() % 9, .h = 1 + rand() % 9}, {.w = 2, .h = 3}};
  stbrp_context context = {0};
  if (misuse == 10) stbrp_setup_allow_out_of_mem(&context, 1); /* undone by the init */
  stbrp_init_target(&context, 32, 32, nodes, 32);
  if (rand() % 2) stbrp_setup_allow_out_of_mem(&context, 1);
  if (rand() % 2) stbrp_setup_heuristic(&context, rand() % 2);
  for (int i = rand() % 2; i >= 0; i--) stbrp_pack_rects(&context, rects, 2);
  if (misuse == 11) stbrp_setup_heuristic(&context, 1); /* too late to matter */
}

int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  misuse = getenv("FAULT") ? atoi(getenv("FAULT")) : 0;
  hash();
  connect();
  pack();
}

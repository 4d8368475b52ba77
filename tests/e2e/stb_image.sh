#!/usr/bin/env bash
# stb_image.h decodes as in a plain build, and its spec has facts about its streams.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
static unsigned char file[1 << 16];
static int used;
static void append(void *context, void *data, int size) { memcpy(file + used, data, size); used += size; }
int main(int argc, char **argv) {
  srand(argc > 1 ? atoi(argv[1]) : 0);
  int w = 1 + rand() % 9, h = 1 + rand() % 9, channels;
  unsigned char pixels[300];
  for (int i = 0; i < 300; i++) pixels[i] = rand() % 7 * 30;
  for (int format = 0; format < 3; format++) {
    used = 0;
    if (format == 0) stbi_write_png_to_func(append, 0, w, h, 3, pixels, 0);
    if (format == 1) stbi_write_bmp_to_func(append, 0, w, h, 3, pixels);
    if (format == 2) stbi_write_jpg_to_func(append, 0, w, h, 3, pixels, 90);
    unsigned char *back = stbi_load_from_memory(file, used, &w, &h, &channels, 0);
    for (int i = 0; i < w * h * channels; i++) printf("%02x", back[i]);
    stbi_image_free(back);
  }
}
EOF
echo 'system-header = stb_image.h' > tacit.conf
same_as_plain tacit-cc -O2 a.c -lm
learn 12 ./subject
states stbi__get16be 'ensures return >= 0'
held stbi_load_from_memory '*comp == 3'

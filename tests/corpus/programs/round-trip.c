// Writes its input as zlib compresses it at each level, and fails unless that uncompresses to the input.
#include <stdio.h>
#include <string.h>

#include "zlib.h"

static Bytef input[1 << 22], packed[1 << 23], unpacked[1 << 22];

int main(void) {
  uLong length = fread(input, 1, sizeof input, stdin);
  for (int level = 0; level <= 9; level++) {
    uLongf packed_length = sizeof packed, unpacked_length = sizeof unpacked;
    memset(unpacked, 0, sizeof unpacked);
    if (compress2(packed, &packed_length, input, length, level) != Z_OK ||
        uncompress(unpacked, &unpacked_length, packed, packed_length) != Z_OK ||
        unpacked_length != length || memcmp(input, unpacked, length) != 0) {
      fprintf(stderr, "level %d does not round-trip\n", level);
      return 1;
    }
    fwrite(packed, 1, packed_length, stdout);
  }
}

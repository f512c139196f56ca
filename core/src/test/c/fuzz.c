/*
 * fuzz PARSER SEED ROUNDS SAMPLE...: gives a parser damaged copies of the samples, and prints how many it accepted.
 * Built with sanitizers. Every input and output is a block of its exact size, so one byte too far is seen.
 */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

enum { MAX_SAMPLE = 1 << 16, MAX_SAMPLES = 16 };

static uint64_t state;

size_t below(size_t limit) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return limit ? (size_t)(state >> 33) % limit : 0;
}

void damage(char *at, size_t *size) {
  const uint64_t edges[] = {0, 1, 3, 4, 0x7fffffff, 0xffffffff, UINT64_MAX, UINT64_MAX - 63, *size - below(70)};
  const char marks[] = "{}[]\",:\\u09";
  /* Headers and tables of sections lie at the two ends. */
  size_t place = below(3) ? below(*size) : below(2) ? below(64) : *size - below(256);
  if (place >= *size) return;
  size_t aligned = place / 4 * 4, width = below(2) ? 4 : 8, from = below(*size);
  switch (below(6)) {
    case 0: at[place] ^= (char)(1 << below(8)); break;
    case 1: at[place] = marks[below(sizeof marks)]; break;
    case 2: *size = place; break;
    case 3: memmove(at + place, at + from, below(*size - (place > from ? place : from))); break;
    default:
      if (aligned + width <= *size) memcpy(at + aligned, &edges[below(sizeof edges / sizeof *edges)], width);
  }
}

int main(int count, char **words) {
  static char samples[MAX_SAMPLES][MAX_SAMPLE], copy[MAX_SAMPLE];
  size_t sizes[MAX_SAMPLES], sample_count = (size_t)count - 4, accepted = 0;
  assert(count > 4 && sample_count <= MAX_SAMPLES);
  state = strtoull(words[2], NULL, 10);
  for (size_t i = 0; i < sample_count; i++) {
    FILE *file = fopen(words[4 + i], "r");
    sizes[i] = fread(samples[i], 1, MAX_SAMPLE, file);
    assert(feof(file));
    fclose(file);
  }
  for (long round = atol(words[3]); round > 0; round--) {
    size_t sample = below(sample_count), size = sizes[sample];
    memcpy(copy, samples[sample], size);
    for (size_t i = 1 + below(3); i > 0; i--) damage(copy, &size);
    char *input = memcpy(malloc(size), copy, size);
    accepted += try_input(words[1], (struct bytes){input, size});
    free(input);
  }
  printf("%zu\n", accepted);
  return 0;
}

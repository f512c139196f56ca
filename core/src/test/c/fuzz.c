/*
 * fuzz PARSER SEED ROUNDS SAMPLE...: gives one of the hook's parsers damaged copies of the samples, and prints how many
 * it accepted. Built with sanitizers. Every input and output is a block of its exact size, so one byte too far is seen.
 */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "parse/parse.h"

enum { MAX_SAMPLE = 1 << 16, MAX_SAMPLES = 16 };

static uint64_t state;

static size_t below(size_t limit) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return limit ? (size_t)(state >> 33) % limit : 0;
}

static void damage(char *at, size_t *size) {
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

/* Removes and returns the next entry that is not one of the driver's; its name is missing after the last. */
static struct cache_entry next_other(const struct cache *cache, size_t *index, const struct libraries *driver) {
  while (*index < cache->count) {
    struct cache_entry entry = cache_entry(cache, (*index)++);
    if (!libraries_have(driver, entry.name, entry.flags)) return entry;
  }
  return (struct cache_entry){0};
}

static void require_same_others(struct bytes before, struct bytes after, const struct libraries *driver) {
  struct cache old, new;
  assert(!cache_read(before, &old) && !cache_read(after, &new));
  size_t i = 0, j = 0, others = 0;
  for (;; others++) {
    struct cache_entry a = next_other(&old, &i, driver), b = next_other(&new, &j, driver);
    assert(same_bytes(a.name, b.name) && same_bytes(a.path, b.path) && a.flags == b.flags && a.hwcap == b.hwcap);
    if (!a.name.at) break;
  }
  assert(new.count == others + driver->count && new.hwcaps.size == old.hwcaps.size);
  for (i = 0; i < old.hwcaps.size / 4; i++) {
    assert(same_bytes(cache_hwcaps_name(&old, i), cache_hwcaps_name(&new, i)));
  }
}

static bool try_cache(struct bytes input) {
  static struct libraries driver;
  const char *names[] = {"libcuda.so.1", "libcuda.so", "lib0.so", "libzz.so.9"};
  driver.count = 0;
  for (size_t i = below(6); i > 0; i--) {
    libraries_add(&driver, (struct library){text(names[below(4)]), "/driver", below(3) ? ABI_X86_64 : ABI_I386});
  }
  size_t capacity = below(4) ? 4 * input.size + 999 : below(2 * input.size);
  struct buffer once = empty_buffer(malloc(capacity), capacity), twice = empty_buffer(malloc(capacity), capacity);
  bool accepted = !cache_merge(input, &driver, &once);
  if (accepted) {
    require_same_others(input, written(&once), &driver);
    assert(!cache_merge(written(&once), &driver, &twice) && same_bytes(written(&once), written(&twice)));
  } else {
    assert(once.size == 0);
  }
  free(once.at);
  free(twice.at);
  return accepted;
}

static bool try_compat(struct bytes input) {
  char version[] = "590.44.01";
  size_t size = strlen(version);
  if (!below(4)) damage(version, &size);
  struct host_versions host = {below(2) ? text("570.1") : MISSING, text("12.8")};
  return prefers_compat(input, (struct bytes){version, size}, host);
}

static bool try_json(struct bytes input) {
  size_t capacity = below(64);
  struct buffer path = empty_buffer(malloc(capacity), capacity);
  bool accepted = json_decode(json_member(json_member(input, "root"), "path"), &path);
  assert(!accepted || !memchr(path.at, 0, path.size));
  free(path.at);
  return accepted;
}

int main(int count, char **words) {
  static char samples[MAX_SAMPLES][MAX_SAMPLE], copy[MAX_SAMPLE];
  size_t sizes[MAX_SAMPLES], sample_count = (size_t)count - 4, accepted = 0;
  assert(count > 4 && sample_count <= MAX_SAMPLES);
  bool (*try)(struct bytes) = !strcmp(words[1], "cache")  ? try_cache
                              : !strcmp(words[1], "json") ? try_json
                                                          : try_compat;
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
    accepted += try((struct bytes){input, size});
    free(input);
  }
  printf("%zu\n", accepted);
  return 0;
}

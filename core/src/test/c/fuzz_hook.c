/* The hook's parsers, for fuzz.c. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

/* Removes and returns the next entry that is not one of the driver's; its name is missing after the last. */
static struct cache_entry next_other(const struct cache *cache, size_t *index, const struct libraries *driver) {
  while (*index < cache->count) {
    struct cache_entry entry = cache_entry(cache, (*index)++);
    if (!entry.passing && !libraries_find(driver, entry.name, entry.flags)) return entry;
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

static bool merges(struct bytes file, const struct libraries *driver, struct buffer *out) {
  struct cache cache;
  return !cache_read(file, &cache) && !cache_merge(&cache, driver, out);
}

static bool try_cache(struct bytes input) {
  static struct libraries driver;
  const char *names[] = {"libcuda.so.1", "libcuda.so", "lib0.so", "libzz.so.9"};
  driver.count = 0;
  for (size_t i = below(6); i > 0; i--) {
    struct bytes name = text(names[below(4)]);
    libraries_add(&driver, (struct library){name, "/driver", below(3) ? ABI_X86_64 : ABI_I386, name, below(2)});
  }
  size_t capacity = below(4) ? 4 * input.size + 999 : below(2 * input.size);
  struct buffer once = empty_buffer(malloc(capacity), capacity), twice = empty_buffer(malloc(capacity), capacity);
  bool accepted = merges(input, &driver, &once);
  if (accepted) {
    require_same_others(input, written(&once), &driver);
    assert(merges(written(&once), &driver, &twice) && same_bytes(written(&once), written(&twice)));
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

static bool try_soname(struct bytes input) {
  struct bytes soname = elf_soname(input, ABI_X86_64, MISSING);
  assert(!soname.at || (soname.at >= input.at && soname.at + soname.size < input.at + input.size));
  return equals(soname, "libown.so.1");
}

static bool try_conf(struct bytes input) {
  bool matched = false;
  while (input.size) {
    struct conf_line line = take_conf_line(&input);
    assert(!contains(line.directory, "\n") && !contains(line.directory, "#"));
    for (struct bytes word; (word = take_word(&line.patterns)).size;) matched |= glob_matches(word, text("d/libc.conf"));
  }
  return matched;
}

bool try_input(const char *parser, struct bytes input) {
  if (!strcmp(parser, "soname")) return try_soname(input);
  if (!strcmp(parser, "conf")) return try_conf(input);
  return !strcmp(parser, "cache") ? try_cache(input) : !strcmp(parser, "json") ? try_json(input) : try_compat(input);
}

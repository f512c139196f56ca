/*
 * Writes a cache in the new format, which every glibc since 2.2 reads: the header, the table, the extension if there
 * are glibc-hwcaps names, and the strings. cache_reader.c describes the fields.
 */
#include "parse.h"

#define TOO_LARGE "it would grow too large"
enum { EXTENSION_HEADER_SIZE = 24 };

/* Two parts of one file, which grow side by side. */
struct output {
  struct buffer table;
  struct buffer strings;
};

static void put_string(struct output *out, const char *directory, struct bytes name) {
  put_number(&out->table, out->table.capacity + out->strings.size, 4);
  if (directory) {
    put_text(&out->strings, directory);
    put_char(&out->strings, '/');
  }
  put(&out->strings, name);
  put_char(&out->strings, '\0');
}

static void put_entry(struct output *out, const char *directory, struct cache_entry entry) {
  put_number(&out->table, entry.flags, 4);
  if (entry.passing) put_char(&out->strings, CACHE_PASSING_MARK);
  put_string(out, NULL, entry.name);
  put_string(out, directory, entry.path);
  put_number(&out->table, entry.kernel_version, 4);
  put_number(&out->table, entry.hwcap, 8);
}

static void put_library(struct output *out, const struct library *library) {
  struct cache_entry entry = {.flags = library->abi, .name = library->name, .path = library->file};
  entry.passing = !library->lasting;
  put_entry(out, library->directory, entry);
}

static bool stays(struct cache_entry entry, const struct libraries *added) {
  return !entry.passing && !libraries_find(added, entry.name, entry.flags);
}

static void put_entries(struct output *out, const struct cache *old, const struct libraries *added) {
  size_t next = 0;
  for (size_t i = 0; i < old->count; i++) {
    struct cache_entry entry = cache_entry(old, i);
    if (!stays(entry, added)) continue;
    while (next < added->count && library_order(&added->at[next], entry.name, entry.flags) < 0) {
      put_library(out, &added->at[next++]);
    }
    put_entry(out, NULL, entry);
  }
  while (next < added->count) put_library(out, &added->at[next++]);
}

/* Entries refer to these names by index, so their order is kept. */
static void put_extension(struct output *out, const struct cache *old) {
  size_t names = out->table.size + EXTENSION_HEADER_SIZE;
  put_number(&out->table, CACHE_EXTENSION_MAGIC, 4);
  put_number(&out->table, 1, 4);
  put_number(&out->table, CACHE_HWCAPS_TAG, 4);
  put_number(&out->table, 0, 4);
  put_number(&out->table, names, 4);
  put_number(&out->table, old->hwcaps.size, 4);
  for (size_t i = 0; i < old->hwcaps.size / 4; i++) put_string(out, NULL, cache_hwcaps_name(old, i));
}

static void put_header(struct buffer *out, size_t count, size_t strings_size, size_t extension) {
  put_text(out, CACHE_MAGIC);
  put_number(out, count, 4);
  put_number(out, strings_size, 4);
  put_number(out, CACHE_LITTLE_ENDIAN, 4);
  put_number(out, extension, 4);
  put_number(out, 0, 4);
  put_number(out, 0, 8);
}

static size_t count_entries(const struct cache *old, const struct libraries *added) {
  size_t count = added->count;
  for (size_t i = 0; i < old->count; i++) count += stays(cache_entry(old, i), added);
  return count;
}

const char *cache_merge(const struct cache *old, const struct libraries *added, struct buffer *out) {
  size_t count = count_entries(old, added);
  size_t table_end = CACHE_HEADER_SIZE + count * CACHE_ENTRY_SIZE;
  size_t strings_start = table_end + (old->hwcaps.size ? EXTENSION_HEADER_SIZE + old->hwcaps.size : 0);
  if (strings_start > out->capacity) return TOO_LARGE;
  struct output parts = {
      .table = {.at = out->at, .capacity = strings_start, .size = CACHE_HEADER_SIZE},
      .strings = {.at = out->at + strings_start, .capacity = out->capacity - strings_start},
  };
  put_entries(&parts, old, added);
  if (old->hwcaps.size) put_extension(&parts, old);
  if (parts.table.overflowed || parts.strings.overflowed) return TOO_LARGE;

  put_header(out, count, parts.strings.size, old->hwcaps.size ? table_end : 0);
  out->size = strings_start + parts.strings.size;
  return NULL;
}

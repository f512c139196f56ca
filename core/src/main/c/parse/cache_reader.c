/*
 * Reads ld.so.cache as glibc's loader does. A file has the old table, the new one, or the old and then the new.
 *
 *   old header   magic[12] count:4
 *   old entry    flags:4 name:4 path:4                            offsets count from the table's end
 *   new header   magic[20] count:4 strings_size:4 byte_order:4 extension:4 unused[12]
 *   new entry    flags:4 name:4 path:4 kernel_version:4 hwcap:8   offsets count from the new header
 *   extension    magic:4 count:4, and for each section tag:4 flags:4 offset:4 size:4
 *
 * The extension's own offset, and all those in it, count from the start of the file.
 */
#include "parse.h"

#define OLD_MAGIC "ld.so-1.7.0"
#define DAMAGED "it is damaged"
enum { OLD_HEADER_SIZE = 16, OLD_ENTRY_SIZE = 12, SECTION_SIZE = 16, GENERATOR_TAG = 0 };

static const char *read_extension(uint64_t offset, struct cache *cache) {
  struct bytes extension = rest(cache->file, offset);
  struct bytes sections = slice(extension, 8, number_at(extension, 4, 4) * SECTION_SIZE);
  if (offset % 4 || number_at(extension, 0, 4) != CACHE_EXTENSION_MAGIC || !sections.at) return DAMAGED;
  for (; sections.size; sections = rest(sections, SECTION_SIZE)) {
    uint64_t tag = number_at(sections, 0, 4), start = number_at(sections, 8, 4);
    struct bytes content = slice(cache->file, start, number_at(sections, 12, 4));
    if (!content.at) return DAMAGED;
    if (tag == CACHE_HWCAPS_TAG) {
      if (start % 4 || content.size % 4) return DAMAGED;
      cache->hwcaps = content;
    } else if (tag != GENERATOR_TAG) {
      /* It may hold offsets, so it can be neither moved nor dropped. */
      return "it has a section of an unknown kind";
    }
  }
  return NULL;
}

static const char *read_new_table(struct bytes header, struct cache *cache) {
  uint64_t byte_order = number_at(header, 28, 1), extension = number_at(header, 32, 4);
  if (byte_order && byte_order != CACHE_LITTLE_ENDIAN) return "it is for another kind of processor";
  cache->entry_size = CACHE_ENTRY_SIZE;
  cache->count = number_at(header, 20, 4);
  cache->table = slice(header, CACHE_HEADER_SIZE, cache->count * CACHE_ENTRY_SIZE);
  cache->strings = header;
  if (!cache->table.at) return DAMAGED;
  return extension ? read_extension(extension, cache) : NULL;
}

static const char *read_tables(struct bytes file, struct cache *cache) {
  if (starts_with(file, CACHE_MAGIC)) return read_new_table(file, cache);
  if (!starts_with(file, OLD_MAGIC)) return "it is not a library cache";
  cache->entry_size = OLD_ENTRY_SIZE;
  cache->count = number_at(file, 12, 4);
  cache->table = slice(file, OLD_HEADER_SIZE, cache->count * OLD_ENTRY_SIZE);
  if (!cache->table.at) return DAMAGED;
  size_t end = OLD_HEADER_SIZE + cache->table.size;
  cache->strings = rest(file, end);
  struct bytes header = rest(file, (end + 7) / 8 * 8);
  return starts_with(header, CACHE_MAGIC) ? read_new_table(header, cache) : NULL;
}

static const char *check_entries(struct cache *cache) {
  struct bytes previous = MISSING;
  for (size_t i = 0; i < cache->count; i++) {
    struct cache_entry entry = cache_entry(cache, i);
    if (!entry.name.at || !entry.path.at) return DAMAGED;
    /* In a table that is out of order, one more entry changes what a binary search finds. */
    if (i > 0 && name_order(previous, entry.name) > 0) return "it is out of order";
    previous = entry.name;
    cache->has_passing |= entry.passing;
  }
  for (size_t i = 0; i < cache->hwcaps.size / 4; i++) {
    if (!cache_hwcaps_name(cache, i).at) return DAMAGED;
  }
  return NULL;
}

const char *cache_read(struct bytes file, struct cache *cache) {
  *cache = (struct cache){.file = file};
  if (file.size == 0) return NULL;
  const char *problem = read_tables(file, cache);
  return problem ? problem : check_entries(cache);
}

struct cache_entry cache_entry(const struct cache *cache, size_t index) {
  /* The fields that an old entry lacks lie beyond its end, and so read as zero. */
  struct bytes entry = slice(cache->table, index * cache->entry_size, cache->entry_size);
  return (struct cache_entry){
      .flags = (uint32_t)number_at(entry, 0, 4),
      .name = string_at(cache->strings, number_at(entry, 4, 4)),
      .path = string_at(cache->strings, number_at(entry, 8, 4)),
      .kernel_version = (uint32_t)number_at(entry, 12, 4),
      .hwcap = number_at(entry, 16, 8),
      .passing = char_at(cache->strings, number_at(entry, 4, 4) - 1) == CACHE_PASSING_MARK,
  };
}

struct bytes cache_hwcaps_name(const struct cache *cache, size_t index) {
  return string_at(cache->file, number_at(cache->hwcaps, index * 4, 4));
}

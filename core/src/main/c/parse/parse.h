/* Pure functions from bytes to bytes. They make no system call, so they run in the sandbox and in the fuzzer alike. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* bytes.c: all that the other parsers read or write goes through these. */

/* A view of memory. One whose `at` is NULL is missing, and so is every part of it. */
struct bytes {
  const char *at;
  size_t size;
};

/* Output of a fixed capacity. What does not fit is left out, and sets `overflowed` for good. */
struct buffer {
  char *at;
  size_t capacity;
  size_t size;
  bool overflowed;
};

#define MISSING ((struct bytes){NULL, 0})
#define BUFFER(array) empty_buffer((array), sizeof(array))

struct bytes text(const char *string);
/* Both are missing unless all that is asked for lies inside. */
struct bytes slice(struct bytes all, uint64_t offset, uint64_t size);
struct bytes rest(struct bytes all, uint64_t offset);
/* The string at an offset, without its NUL; missing if it has none within a path's length. */
struct bytes string_at(struct bytes all, uint64_t offset);
/* Both are zero beyond the end. Numbers are little-endian. */
char char_at(struct bytes all, uint64_t offset);
uint64_t number_at(struct bytes all, uint64_t offset, size_t width);
bool is_digit(char c);
char lower(char c);
bool same_bytes(struct bytes a, struct bytes b);
bool starts_with(struct bytes all, const char *prefix);
bool equals(struct bytes all, const char *string);
/* The offset of the first match of a part that is not empty, or `all.size`. */
size_t find(struct bytes all, const char *part);
bool contains(struct bytes all, const char *part);
/* Removes the digits at the front and returns them as a number; -1 if there are none, or more than 18. */
int64_t take_decimal(struct bytes *all);

struct buffer empty_buffer(char *storage, size_t capacity);
struct bytes written(const struct buffer *out);
void put(struct buffer *out, struct bytes more);
void put_text(struct buffer *out, const char *string);
void put_char(struct buffer *out, char c);
void put_number(struct buffer *out, uint64_t value, size_t width);
void put_digits(struct buffer *out, uint64_t value, unsigned base);
/* Ends the output with a NUL and returns it; an empty string if it overflowed. */
const char *as_string(struct buffer *out);

/* json.c: values are views of their own text. */

/* The value of an object's member; missing if there is none, or if the object is not JSON. As in Go, whose reader both
 * runc and NVIDIA use, case is ignored and the last wins. Give `key` in lower case. */
struct bytes json_member(struct bytes object, const char *key);
bool json_is_object(struct bytes value);
/* Removes the first element from an array that json_member returned, and returns it; missing after the last. */
struct bytes json_take_element(struct bytes *array);
/* The same for an object's members. `key` is still quoted. */
struct bytes json_take_member(struct bytes *object, struct bytes *key);
/* Appends a string's characters. False for any other value, and for one with a NUL or an escaped surrogate. */
bool json_decode(struct bytes value, struct buffer *out);

/* libraries.c: the names that go into a cache. */

enum { MAX_LIBRARIES = 2048, MAX_NAME = 255 };

/* A cache entry's flags, which say what kind of program can load it. */
enum abi { ABI_I386 = 0x0003, ABI_X86_64 = 0x0303, ABI_AARCH64 = 0x0a03 };

struct library {
  struct bytes name;
  const char *directory;
  enum abi abi;
  /* Its name in the directory. */
  struct bytes file;
  /* Whether it becomes an entry like the image's own, which later merges keep. */
  bool lasting;
};

/* In a cache's order. */
struct libraries {
  size_t count;
  struct library at[MAX_LIBRARIES];
};

/* Negative if a cache lists `a` before `b`, and zero if a loader takes them for one name. */
int name_order(struct bytes a, struct bytes b);
/* Negative if `library` belongs before an entry with this name and these flags, and zero if it stands for it. */
int library_order(const struct library *library, struct bytes name, uint32_t flags);
bool is_library_name(struct bytes name);
/* NULL if none stands for such an entry. */
const struct library *libraries_find(const struct libraries *all, struct bytes name, uint32_t flags);
/* Replaces a library of the same name and kind. False if there is no room. */
bool libraries_add(struct libraries *all, struct library library);

/* cache_reader.c and cache_merger.c: ld.so.cache. Each returns what is wrong, or NULL. */

#define CACHE_MAGIC "glibc-ld.so.cache1.1"
#define CACHE_EXTENSION_MAGIC 0xeaa42174u
enum { CACHE_HEADER_SIZE = 48, CACHE_ENTRY_SIZE = 24, CACHE_LITTLE_ENDIAN = 2, CACHE_HWCAPS_TAG = 1 };
/* This byte comes before the name of an entry that holds only for one start. No loader reads it. */
enum { CACHE_PASSING_MARK = 0x7f };

struct cache {
  struct bytes file;
  struct bytes table;
  struct bytes strings;
  /* The offsets of the names of the glibc-hwcaps directories, four bytes each. */
  struct bytes hwcaps;
  size_t entry_size;
  size_t count;
  bool has_passing;
};

struct cache_entry {
  uint32_t flags;
  struct bytes name;
  struct bytes path;
  uint32_t kernel_version;
  uint64_t hwcap;
  bool passing;
};

/* Checks the whole file. An empty one is a cache with no entries. */
const char *cache_read(struct bytes file, struct cache *cache);
struct cache_entry cache_entry(const struct cache *cache, size_t index);
struct bytes cache_hwcaps_name(const struct cache *cache, size_t index);
/* Fills an empty buffer with a cache that has `added`, and the old entries that are neither passing nor replaced. */
const char *cache_merge(const struct cache *old, const struct libraries *added, struct buffer *out);

/* ld_so_conf.c */

/* At most one of the two is not missing. */
struct conf_line {
  struct bytes directory;
  struct bytes patterns;
};

struct conf_line take_conf_line(struct bytes *file);
/* Removes the first word and the blanks before it, and returns the word; an empty one after the last. */
struct bytes take_word(struct bytes *words);
/* Knows `*` and `?`, which match no leading dot. */
bool glob_matches(struct bytes pattern, struct bytes name);
bool sorts_before(struct bytes a, struct bytes b);

/* elf_soname.c */

/* A library's SONAME, or `file_name` if it has none; missing if the file is no 64-bit library for this processor. */
struct bytes elf_soname(struct bytes file, enum abi abi, struct bytes file_name);

/* elf_note.c and compat_rule.c: CUDA forward compatibility. */

/* The text of the first note in a section; missing if the file has no such note of this owner, or is no ELF file. */
struct bytes elf_note(struct bytes file, const char *section_name, const char *owner);

/* Either may be missing. */
struct host_versions {
  struct bytes driver;
  struct bytes cuda;
};

/* Whether to use an image's libcuda.so.VERSION in place of the host's. */
bool prefers_compat(struct bytes file, struct bytes version, struct host_versions host);

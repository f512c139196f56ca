/*
 * Finds the SONAME of a 64-bit little-endian shared library.
 *
 *   header    type:2 at 16, machine:2 at 18, segments:8 at 32, segment_size:2 at 54, segment_count:2 at 56
 *   segment   type:4, offset:8 at 8, address:8 at 16, size:8 at 32
 *   dynamic   tag:8 value:8
 */
#include "parse.h"

enum { SHARED = 3, X86_64 = 62, AARCH64 = 183, SEGMENT_SIZE = 56, LOAD = 1, DYNAMIC = 2 };
enum { DYNAMIC_SIZE = 16, STRINGS_TAG = 5, SONAME_TAG = 14 };

/* The first segment of a type, from `address` on if that is a loaded one. */
static struct bytes segment(struct bytes file, uint64_t type, uint64_t address) {
  struct bytes headers = rest(file, number_at(file, 32, 8));
  for (uint64_t i = 0; i < number_at(file, 56, 2); i++) {
    struct bytes header = slice(headers, i * number_at(file, 54, 2), SEGMENT_SIZE);
    if (number_at(header, 0, 4) != type) continue;
    struct bytes content = slice(file, number_at(header, 8, 8), number_at(header, 32, 8));
    if (type == LOAD) content = rest(content, address - number_at(header, 16, 8));
    if (content.size) return content;
  }
  return MISSING;
}

struct bytes elf_soname(struct bytes file, enum abi abi, struct bytes file_name) {
  if (!starts_with(file, "\177ELF\2\1") || number_at(file, 16, 2) != SHARED) return MISSING;
  if (number_at(file, 18, 2) != (abi == ABI_AARCH64 ? AARCH64 : X86_64)) return MISSING;
  struct bytes dynamic = segment(file, DYNAMIC, 0), strings = MISSING, soname = MISSING;
  if (!dynamic.at) return MISSING;
  for (uint64_t tag; (tag = number_at(dynamic, 0, 8)); dynamic = rest(dynamic, DYNAMIC_SIZE)) {
    if (tag == STRINGS_TAG && !strings.at) strings = segment(file, LOAD, number_at(dynamic, 8, 8));
    if (tag == SONAME_TAG) soname = dynamic;
  }
  return soname.at ? string_at(strings, number_at(soname, 8, 8)) : file_name;
}

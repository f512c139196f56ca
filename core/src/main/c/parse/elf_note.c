/*
 * Finds a note in a 64-bit little-endian ELF file, by the name of its section.
 *
 *   header    sections:8 at 40, section_size:2 at 58, section_count:2 at 60, index of the names' section:2 at 62
 *   section   name:4 type:4, offset:8 at 24, size:8 at 32, alignment:8 at 48
 *   note      owner_size:4 text_size:4 type:4, the owner padded to the alignment, the text
 */
#include "parse.h"

enum { SECTION_SIZE = 64, NOTE_SECTION = 7, NOTE_HEADER_SIZE = 12, MAX_NOTE = 1 << 16 };

static struct bytes section(struct bytes file, uint64_t index) {
  struct bytes sections = rest(file, number_at(file, 40, 8));
  return slice(sections, index * number_at(file, 58, 2), SECTION_SIZE);
}

static struct bytes content(struct bytes file, struct bytes header) {
  return slice(file, number_at(header, 24, 8), number_at(header, 32, 8));
}

static struct bytes without_padding(struct bytes field) {
  while (field.size && !char_at(field, field.size - 1)) field.size--;
  return field;
}

static struct bytes note_text(struct bytes note, uint64_t alignment, const char *owner) {
  if (note.size > MAX_NOTE || alignment == 0 || alignment > MAX_NOTE) return MISSING;
  uint64_t owner_size = (number_at(note, 0, 4) + alignment - 1) / alignment * alignment;
  if (!equals(without_padding(slice(note, NOTE_HEADER_SIZE, owner_size)), owner)) return MISSING;
  /* The note of Orin's driver claims more text than its section has. */
  struct bytes tail = rest(note, NOTE_HEADER_SIZE + owner_size), claimed = slice(tail, 0, number_at(note, 4, 4));
  return without_padding(claimed.at ? claimed : tail);
}

struct bytes elf_note(struct bytes file, const char *section_name, const char *owner) {
  if (!starts_with(file, "\177ELF\2\1")) return MISSING;
  struct bytes names = content(file, section(file, number_at(file, 62, 2)));
  for (uint64_t i = 0; i < number_at(file, 60, 2); i++) {
    struct bytes header = section(file, i);
    if (number_at(header, 4, 4) == NOTE_SECTION && equals(string_at(names, number_at(header, 0, 4)), section_name)) {
      return note_text(content(file, header), number_at(header, 48, 8), owner);
    }
  }
  return MISSING;
}

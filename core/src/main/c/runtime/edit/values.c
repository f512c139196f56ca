/* Reads JSON as Go's encoding/json does, and builds new values. */
#include "edit.h"

/* Decoded strings are kept apart from new values, so that reading never interrupts writing. */
static struct buffer strings, values;
static size_t value_start;
static const char *repeated_field;

void use_memory(char *memory, size_t size) {
  strings = empty_buffer(memory, size / 4);
  values = empty_buffer(memory + size / 4, size - size / 4);
  repeated_field = NULL;
}

/* runc merges two members of one name, and crun takes the first. An edit could not be right for both. */
void require_sound_values(void) {
  if (repeated_field) refuse("the key ", text(repeated_field), " is twice in one JSON object; remove one");
  if (strings.overflowed || values.overflowed) refuse("the container's config is too large to edit", MISSING, "");
}

struct bytes plain(struct bytes value) {
  if (!starts_with(value, "\"")) return MISSING;
  struct bytes raw = slice(value, 1, value.size - 2);
  size_t start = strings.size;
  /* A string with a NUL or a surrogate keeps its escapes, and so equals no name that means anything here. */
  return contains(raw, "\\") && json_decode(value, &strings) ? rest(written(&strings), start) : raw;
}

int64_t integer(struct bytes value) {
  int64_t number = take_decimal(&value);
  return value.size ? -1 : number;
}

/* Go folds case by Unicode's rules, by which the long s and the Kelvin sign are letters of ASCII. */
static bool folds_to(struct bytes key, const char *name) {
  for (; *name; name++) {
    char letter = lower(*name);
    size_t size = lower(char_at(key, 0)) == letter                     ? 1
                  : letter == 's' && starts_with(key, "\xc5\xbf")     ? 2
                  : letter == 'k' && starts_with(key, "\xe2\x84\xaa") ? 3
                                                                      : 0;
    if (!size) return false;
    key = rest(key, size);
  }
  return key.size == 0;
}

void read_field(struct bytes key, struct bytes value, const char *name, struct bytes *found) {
  if (!folds_to(plain(key), name)) return;
  if (found->at) repeated_field = name;
  *found = value;
}

struct bytes field(struct bytes object, const char *name) {
  struct bytes found = MISSING;
  FOR_MEMBERS(key, value, object) read_field(key, value, name, &found);
  return found;
}

struct bytes entry(struct bytes map, struct bytes wanted) {
  struct bytes found = MISSING;
  FOR_MEMBERS(key, value, map) {
    if (same_bytes(plain(key), wanted)) found = value;
  }
  return found;
}

bool has_string(struct bytes array, const char *string) {
  FOR_ELEMENTS(element, array) {
    if (equals(plain(element), string)) return true;
  }
  return false;
}

struct buffer *begin_value(void) {
  value_start = values.size;
  return &values;
}

struct bytes end_value(void) {
  return values.overflowed ? MISSING : rest(written(&values), value_start);
}

struct bytes joined(struct bytes first, const char *middle, struct bytes last) {
  struct buffer *out = begin_value();
  put(out, first);
  put_text(out, middle);
  put(out, last);
  return end_value();
}

/* Replaces `old`, a view into the object, or else adds a first member. */
static struct bytes with_member(struct bytes object, struct bytes old, struct bytes quoted_key, struct bytes value) {
  if (!object.at || equals(object, "null")) object = text("{}");
  if (!starts_with(object, "{")) refuse("what should hold ", quoted_key, " in the container's config is no object");
  size_t offset = old.at ? (size_t)(old.at - object.at) : 1;
  struct buffer *out = begin_value();
  put(out, slice(object, 0, offset));
  if (!old.at) {
    put(out, quoted_key);
    put_char(out, ':');
  }
  put(out, value);
  if (!old.at && contains(object, "\"")) put_char(out, ',');
  put(out, rest(object, offset + old.size));
  return end_value();
}

struct bytes with_field(struct bytes object, const char *name, struct bytes value) {
  return with_member(object, field(object, name), joined(text("\""), name, text("\"")), value);
}

struct bytes with_entry(struct bytes map, struct bytes quoted_key, struct bytes value) {
  return with_member(map, entry(map, plain(quoted_key)), quoted_key, value);
}

struct bytes take_until(struct bytes *all, const char *separator) {
  struct bytes part = slice(*all, 0, find(*all, separator));
  *all = rest(*all, part.size + text(separator).size);
  return part;
}

struct bytes after_prefix(struct bytes all, const char *prefix) {
  return starts_with(all, prefix) ? rest(all, text(prefix).size) : MISSING;
}

struct bytes base_name(struct bytes path) {
  size_t start = path.size;
  while (start > 0 && char_at(path, start - 1) != '/') start--;
  return rest(path, start);
}

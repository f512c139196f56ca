/* Just enough JSON for a runtime's state and configuration, and for NVIDIA's note. */
#include "parse.h"

enum { MAX_DEPTH = 64 };

static struct bytes take_value(struct bytes *input, unsigned depth);

static bool is_one_of(char c, const char *set) {
  while (*set && *set != c) set++;
  return *set;
}

static void skip_spaces(struct bytes *input) {
  size_t size = 0;
  for (char c; (c = char_at(*input, size)) == ' ' || c == '\n' || c == '\t' || c == '\r';) size++;
  if (size) *input = rest(*input, size);
}

static bool take_mark(struct bytes *input, char mark) {
  skip_spaces(input);
  if (char_at(*input, 0) != mark) return false;
  *input = rest(*input, 1);
  return true;
}

/* The three functions that measure a value return zero if it is malformed. */
static size_t string_size(struct bytes input) {
  for (size_t i = 1; i < input.size; i++) {
    char c = input.at[i];
    if (c == '"') return i + 1;
    if (c == '\\') i++;
  }
  return 0;
}

static size_t word_size(struct bytes input) {
  if (starts_with(input, "true") || starts_with(input, "null")) return 4;
  if (starts_with(input, "false")) return 5;
  size_t size = 0;
  while (is_one_of(char_at(input, size), "0123456789+-.eE")) size++;
  return size;
}

static struct bytes take_key(struct bytes *input) {
  struct bytes key = take_value(input, 0);
  return starts_with(key, "\"") && take_mark(input, ':') ? key : MISSING;
}

static size_t container_size(struct bytes input, char closer, unsigned depth) {
  if (depth == 0) return 0;
  struct bytes left = rest(input, 1);
  if (take_mark(&left, closer)) return input.size - left.size;
  do {
    if (closer == '}' && !take_key(&left).at) return 0;
    if (!take_value(&left, depth - 1).at) return 0;
  } while (take_mark(&left, ','));
  return take_mark(&left, closer) ? input.size - left.size : 0;
}

/* `depth` is how many objects and arrays may still be entered. */
static struct bytes take_value(struct bytes *input, unsigned depth) {
  skip_spaces(input);
  struct bytes start = *input;
  char first = char_at(start, 0);
  size_t size = first == '{'   ? container_size(start, '}', depth)
                : first == '[' ? container_size(start, ']', depth)
                : first == '"' ? string_size(start)
                               : word_size(start);
  *input = rest(start, size);
  return size ? slice(start, 0, size) : MISSING;
}

static bool is_key(struct bytes quoted, const char *key) {
  if (quoted.size != text(key).size + 2) return false;
  for (size_t i = 0; key[i]; i++) {
    if (lower(char_at(quoted, i + 1)) != key[i]) return false;
  }
  return true;
}

struct bytes json_member(struct bytes object, const char *key) {
  struct bytes found = MISSING;
  if (!take_mark(&object, '{')) return MISSING;
  do {
    struct bytes name = take_key(&object);
    struct bytes value = take_value(&object, MAX_DEPTH);
    if (!name.at || !value.at) return MISSING;
    if (is_key(name, key)) found = value;
  } while (take_mark(&object, ','));
  return take_mark(&object, '}') ? found : MISSING;
}

bool json_is_object(struct bytes value) {
  bool is_object = starts_with(take_value(&value, MAX_DEPTH), "{");
  skip_spaces(&value);
  return is_object && value.size == 0;
}

struct bytes json_take_element(struct bytes *array) {
  return take_mark(array, '[') || take_mark(array, ',') ? take_value(array, MAX_DEPTH) : MISSING;
}

struct bytes json_take_member(struct bytes *object, struct bytes *key) {
  *key = take_mark(object, '{') || take_mark(object, ',') ? take_key(object) : MISSING;
  return key->at ? take_value(object, MAX_DEPTH) : MISSING;
}

/* Appends, as UTF-8, the character that four hexadecimal digits name. */
static bool decode_code_point(struct bytes digits, struct buffer *out) {
  size_t code = 0;
  for (size_t i = 0; i < 4; i++) {
    const char digit[] = {lower(char_at(digits, i)), '\0'};
    if (!is_one_of(digit[0], "0123456789abcdef")) return false;
    code = code * 16 + find(text("0123456789abcdef"), digit);
  }
  if (code == 0 || (code >= 0xd800 && code <= 0xdfff)) return false;
  if (code >= 0x800) {
    put_char(out, (char)(0xe0 | code >> 12));
    put_char(out, (char)(0x80 | (code >> 6 & 0x3f)));
  } else if (code >= 0x80) {
    put_char(out, (char)(0xc0 | code >> 6));
  }
  put_char(out, (char)(code >= 0x80 ? 0x80 | (code & 0x3f) : code));
  return true;
}

bool json_decode(struct bytes value, struct buffer *out) {
  if (!starts_with(value, "\"")) return false;
  for (size_t i = 1; i + 1 < value.size; i++) {
    char c = char_at(value, i);
    if (starts_with(rest(value, i), "\\u")) {
      if (!decode_code_point(rest(value, i + 2), out)) return false;
      i += 5;
      continue;
    }
    if (c == '\\') {
      const char letter[] = {char_at(value, ++i), '\0'};
      if (!is_one_of(letter[0], "\"\\/bfnrt")) return false;
      c = char_at(text("\"\\/\b\f\n\r\t"), find(text("\"\\/bfnrt"), letter));
    }
    if (!c) return false;
    put_char(out, c);
  }
  return !out->overflowed;
}

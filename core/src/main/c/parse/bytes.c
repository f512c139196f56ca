/* Bounds-checked reading and writing. */
#include "parse.h"

enum { MAX_STRING = 4096, MAX_DIGITS = 18 };

struct bytes text(const char *string) {
  size_t size = 0;
  while (string && string[size]) size++;
  return (struct bytes){string, size};
}

struct bytes slice(struct bytes all, uint64_t offset, uint64_t size) {
  if (!all.at || offset > all.size || size > all.size - offset) return MISSING;
  return (struct bytes){all.at + offset, size};
}

struct bytes rest(struct bytes all, uint64_t offset) {
  return offset > all.size ? MISSING : slice(all, offset, all.size - offset);
}

struct bytes string_at(struct bytes all, uint64_t offset) {
  struct bytes tail = rest(all, offset);
  for (size_t i = 0; i < tail.size && i < MAX_STRING; i++) {
    if (!tail.at[i]) return slice(tail, 0, i);
  }
  return MISSING;
}

char char_at(struct bytes all, uint64_t offset) {
  return offset < all.size ? all.at[offset] : '\0';
}

uint64_t number_at(struct bytes all, uint64_t offset, size_t width) {
  struct bytes field = slice(all, offset, width);
  uint64_t value = 0;
  for (size_t i = field.size; i > 0; i--) value = value << 8 | (uint8_t)field.at[i - 1];
  return value;
}

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

char lower(char c) {
  return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

bool same_bytes(struct bytes a, struct bytes b) {
  if (a.size != b.size) return false;
  for (size_t i = 0; i < a.size; i++) {
    if (a.at[i] != b.at[i]) return false;
  }
  return true;
}

bool starts_with(struct bytes all, const char *prefix) {
  for (size_t i = 0; prefix[i]; i++) {
    if (char_at(all, i) != prefix[i]) return false;
  }
  return true;
}

bool equals(struct bytes all, const char *string) {
  return same_bytes(all, text(string));
}

size_t find(struct bytes all, const char *part) {
  for (size_t offset = 0; offset < all.size; offset++) {
    if (all.at[offset] == part[0] && starts_with(rest(all, offset), part)) return offset;
  }
  return all.size;
}

bool contains(struct bytes all, const char *part) {
  return find(all, part) < all.size;
}

int64_t take_decimal(struct bytes *all) {
  int64_t value = 0;
  size_t count = 0;
  for (; is_digit(char_at(*all, count)); count++) {
    if (count == MAX_DIGITS) return -1;
    value = value * 10 + (char_at(*all, count) - '0');
  }
  *all = rest(*all, count);
  return count ? value : -1;
}

struct buffer empty_buffer(char *storage, size_t capacity) {
  return (struct buffer){.at = storage, .capacity = capacity};
}

struct bytes written(const struct buffer *out) {
  return (struct bytes){out->at, out->size};
}

void put(struct buffer *out, struct bytes more) {
  if (more.size > out->capacity - out->size) out->overflowed = true;
  if (out->overflowed) return;
  char *end = out->at + out->size;
  for (size_t i = 0; i < more.size; i++) end[i] = more.at[i];
  out->size += more.size;
}

void put_text(struct buffer *out, const char *string) {
  put(out, text(string));
}

void put_char(struct buffer *out, char c) {
  put(out, (struct bytes){&c, 1});
}

void put_number(struct buffer *out, uint64_t value, size_t width) {
  char field[sizeof value];
  for (size_t i = 0; i < sizeof field; i++) field[i] = (char)(value >> 8 * i);
  put(out, slice((struct bytes){field, sizeof field}, 0, width));
}

void put_digits(struct buffer *out, uint64_t value, unsigned base) {
  if (value >= base) put_digits(out, value / base, base);
  put_char(out, "0123456789abcdef"[value % base]);
}

const char *as_string(struct buffer *out) {
  put_char(out, '\0');
  return out->overflowed ? "" : out->at;
}

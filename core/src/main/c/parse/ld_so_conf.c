/* The text of ld.so.conf. */
#include "parse.h"

static bool is_blank(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

static struct bytes before(struct bytes all, const char *end) {
  return slice(all, 0, find(all, end));
}

struct bytes take_word(struct bytes *words) {
  while (is_blank(char_at(*words, 0))) *words = rest(*words, 1);
  size_t size = 0;
  while (size < words->size && !is_blank(char_at(*words, size))) size++;
  struct bytes word = slice(*words, 0, size);
  *words = rest(*words, size);
  return word;
}

struct conf_line take_conf_line(struct bytes *file) {
  struct bytes whole = before(*file, "\n"), line = before(whole, "#"), words = line;
  *file = rest(*file, whole.size + 1);
  struct bytes first = take_word(&words);
  if (equals(first, "include")) return (struct conf_line){.patterns = words};
  struct bytes directory = before(rest(line, line.size - words.size - first.size), "=");
  for (char last; directory.size > 1 && (is_blank(last = char_at(directory, directory.size - 1)) || last == '/');) {
    directory.size--;
  }
  return (struct conf_line){.directory = directory};
}

bool glob_matches(struct bytes pattern, struct bytes name) {
  if (starts_with(name, ".") && !starts_with(pattern, ".")) return false;
  /* After a mismatch, the latest star takes one more character. */
  size_t i = 0, j = 0, after_star = 0, taken = 0;
  while (j < name.size) {
    char wanted = char_at(pattern, i);
    if (wanted == '*') {
      after_star = ++i;
      taken = j;
    } else if (i < pattern.size && (wanted == '?' || wanted == char_at(name, j))) {
      i++;
      j++;
    } else if (after_star) {
      i = after_star;
      j = ++taken;
    } else {
      return false;
    }
  }
  while (char_at(pattern, i) == '*') i++;
  return i == pattern.size;
}

bool sorts_before(struct bytes a, struct bytes b) {
  size_t i = 0;
  while (i < a.size && char_at(a, i) == char_at(b, i)) i++;
  return (uint8_t)char_at(a, i) < (uint8_t)char_at(b, i);
}

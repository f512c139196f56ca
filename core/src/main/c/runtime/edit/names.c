/* A set of devices' names that keeps its order. */
#include "edit.h"

enum { MAX_LIST = 128 << 10 };

void add_name(struct names *names, struct bytes name) {
  if (name.size == 0) return;
  for (size_t i = 0; i < names->count; i++) {
    if (same_bytes(names->at[i], name)) return;
  }
  if (names->count == MAX_NAMES) refuse("the container asks for over 4096 devices", MISSING, "");
  names->at[names->count++] = name;
}

static bool is_space(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

void add_names(struct names *names, struct bytes list) {
  if (list.size > MAX_LIST) refuse("the container's list of devices is over 128 KiB long", MISSING, "");
  while (list.size) {
    struct bytes name = take_until(&list, ",");
    while (is_space(char_at(name, 0))) name = rest(name, 1);
    while (is_space(char_at(name, name.size - 1))) name.size--;
    add_name(names, name);
  }
}

bool has_name(const struct names *names, const char *name) {
  for (size_t i = 0; i < names->count; i++) {
    if (equals(names->at[i], name)) return true;
  }
  return false;
}

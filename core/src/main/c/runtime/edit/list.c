/* Edits one JSON array at a time. Its elements are copied as they were written. */
#include "edit.h"

struct list *begin_list(struct bytes array) {
  static struct list list;
  if (array.at && !starts_with(array, "[") && !equals(array, "null")) {
    refuse("the container's config has something else in place of a list", MISSING, "");
  }
  list.count = 0;
  return &list;
}

void append(struct list *list, struct item item) {
  if (list->count == MAX_ITEMS) refuse("a list in the container's config has over 65536 entries", MISSING, "");
  list->at[list->count++] = item;
}

void append_replacing(struct list *list, struct item item) {
  for (size_t i = 0; i < list->count; i++) {
    if (list->at[i].value.at && same_bytes(list->at[i].key, item.key)) {
      list->at[i].value = MISSING;
      break;
    }
  }
  append(list, item);
}

struct bytes end_list(const struct list *list) {
  struct buffer *out = begin_value();
  const char *separator = "";
  put_char(out, '[');
  for (size_t rank = 0, next; rank != SIZE_MAX; rank = next) {
    next = SIZE_MAX;
    for (size_t i = 0; i < list->count; i++) {
      const struct item *item = &list->at[i];
      if (item->rank > rank && item->rank < next) next = item->rank;
      if (item->rank != rank || !item->value.at) continue;
      put_text(out, separator);
      put(out, item->value);
      separator = ",";
    }
  }
  put_char(out, ']');
  return end_value();
}

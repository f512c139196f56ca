/*
 * A set of libraries, in the order that glibc's binary search expects.
 *
 * glibc's order is circular where three names differ only in numbers of ten digits or more. Which of those its loader
 * finds can change with any new entry, ldconfig's as much as the hook's.
 */
#include "parse.h"

/* A long run wraps around, as it does in glibc. */
static uint32_t digit_run(struct bytes name, size_t *offset) {
  uint32_t value = 0;
  while (is_digit(char_at(name, *offset))) value = value * 10 + (uint32_t)(char_at(name, (*offset)++) - '0');
  return value;
}

/* The highest name is first. Runs of digits compare as numbers, and rank above all other characters. */
int name_order(struct bytes a, struct bytes b) {
  size_t i = 0, j = 0;
  for (;;) {
    char x = char_at(a, i), y = char_at(b, j);
    if (is_digit(x) && is_digit(y)) {
      int32_t difference = (int32_t)(digit_run(a, &i) - digit_run(b, &j));
      if (difference) return difference > 0 ? -1 : 1;
    } else if (x && is_digit(x) != is_digit(y)) {
      return is_digit(x) ? -1 : 1;
    } else if (x != y || !x) {
      return y - x;
    } else {
      i++;
      j++;
    }
  }
}

int library_order(const struct library *library, struct bytes name, uint32_t flags) {
  /* An i386 loader also takes entries that do not say which C library they need. */
  enum { ANY_ELF = 0x0001 };
  int order = name_order(library->name, name);
  if (order) return order;
  if (library->abi == flags || (library->abi == ABI_I386 && flags == ANY_ELF)) return 0;
  return library->abi > flags ? -1 : 1;
}

/* The index of the first library that does not belong before such an entry. */
static size_t position(const struct libraries *all, struct bytes name, uint32_t flags) {
  size_t low = 0, high = all->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (library_order(&all->at[middle], name, flags) < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

bool is_library_name(struct bytes name) {
  return starts_with(name, "lib") && contains(name, ".so");
}

const struct library *libraries_find(const struct libraries *all, struct bytes name, uint32_t flags) {
  size_t index = position(all, name, flags);
  return index < all->count && library_order(&all->at[index], name, flags) == 0 ? &all->at[index] : NULL;
}

bool libraries_add(struct libraries *all, struct library library) {
  size_t index = position(all, library.name, library.abi);
  if (index == all->count || library_order(&all->at[index], library.name, library.abi)) {
    if (all->count == MAX_LIBRARIES) return false;
    for (size_t i = all->count++; i > index; i--) all->at[i] = all->at[i - 1];
  }
  all->at[index] = library;
  return true;
}

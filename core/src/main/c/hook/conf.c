/* Reads ld.so.conf and its includes in the sandbox, as parse_conf in glibc 2.36's elf/ldconfig.c does. */
#include "hook.h"

enum { MAX_DEPTH = 8, MAX_MATCHES = 256 };

static void read_file(const char *directory, const char *name, unsigned depth, void (*visit)(const char *));

/* Only the last name of the pattern may have wildcards. Matches are read in the order of their bytes. */
static void include(const char *base, struct bytes pattern, unsigned depth, void (*visit)(const char *)) {
  char storage[PATH_MAX];
  struct buffer path = BUFFER(storage);
  size_t split = pattern.size;
  while (split && char_at(pattern, split - 1) != '/') split--;
  if (!starts_with(pattern, "/")) put_text(&path, base);
  put(&path, slice(pattern, 0, split));
  const char *directory = as_string(&path);

  struct bytes matches[MAX_MATCHES];
  size_t count = 0;
  struct listing listing = {.directory = SYS(openat, AT_FDCWD, directory, O_RDONLY | O_DIRECTORY)};
  for (const char *name; count < MAX_MATCHES && (name = next_name(&listing));) {
    if (!glob_matches(rest(pattern, split), text(name))) continue;
    size_t i = count++;
    for (; i > 0 && sorts_before(text(name), matches[i - 1]); i--) matches[i] = matches[i - 1];
    matches[i] = kept(text(name));
  }
  SYS(close, listing.directory);
  for (size_t i = 0; i < count; i++) read_file(directory, matches[i].at, depth + 1, visit);
}

/* `directory` ends with a slash. */
static void read_file(const char *directory, const char *name, unsigned depth, void (*visit)(const char *)) {
  static char storage[PATH_MAX];
  struct bytes content;
  if (depth > MAX_DEPTH || map_regular(AT_FDCWD, join(BUFFER(storage), directory, name), &content)) return;
  for (struct bytes left = content; left.size;) {
    struct conf_line line = take_conf_line(&left);
    if (starts_with(line.directory, "/")) visit(kept(line.directory).at);
    for (struct bytes pattern; (pattern = take_word(&line.patterns)).size;) include(directory, pattern, depth, visit);
  }
}

void for_each_listed_directory(void (*visit)(const char *path)) {
  read_file("/etc/", "ld.so.conf", 0, visit);
}

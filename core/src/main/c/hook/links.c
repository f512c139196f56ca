/* Links for what reads no cache: musl, the link editor, and absolute paths. */
#include "hook.h"

/* With its final slash. */
static struct bytes parent_of(const char *path) {
  struct bytes parent = text(path);
  while (char_at(parent, parent.size - 1) != '/') parent.size--;
  return parent;
}

/* Makes all links from `first` on that share its directory, since to open one costs more than to make a link. */
static void make_links_beside(const struct options *options, size_t first, bool *tried) {
  struct bytes parent = parent_of(options->links[first].path);
  long directory = open_directory(parent, OWN_MOUNT_CREATING);
  bool explained = false;
  for (size_t i = first; i < options->link_count; i++) {
    struct link link = options->links[i];
    if (tried[i] || !same_bytes(parent_of(link.path), parent)) continue;
    tried[i] = true;
    long error = directory < 0 ? directory : SYS(symlinkat, link.target, directory, link.path + parent.size);
    if (!error || error == -EEXIST || explained) continue;
    leave_reason(link.path, "this link, and any like it, was not made", error);
    explained = true;
  }
  SYS(close, directory);
}

void make_links(const struct options *options) {
  static bool tried[MAX_LINKS];
  for (size_t i = 0; i < options->link_count; i++) {
    if (!tried[i]) make_links_beside(options, i, tried);
  }
}

/* Links for what reads no cache: musl, the link editor, and absolute paths. */
#include "hook.h"

static long make_link(struct link link) {
  struct bytes parent = text(link.path);
  while (char_at(parent, parent.size - 1) != '/') parent.size--;
  long directory = open_directory(parent, OWN_MOUNT_CREATING);
  if (directory < 0) return directory;
  long error = SYS(symlinkat, link.target, directory, link.path + parent.size);
  SYS(close, directory);
  return error == -EEXIST ? 0 : error;
}

void make_links(const struct options *options) {
  long previous = 0;
  for (size_t i = 0; i < options->link_count; i++) {
    long error = make_link(options->links[i]);
    if (error && error != previous) leave_reason(options->links[i].path, "this link, and any like it, was not made", error);
    if (error) previous = error;
  }
}

/* Finds the image's files. The kernel follows no link here, so one in /proc cannot lead out of the root. */
#include "hook.h"

enum { MAX_HOPS = 40, DIRECTORY = O_PATH | O_DIRECTORY | O_NOFOLLOW };

/* Renaming "." always fails, but the kernel first checks that it would stay on one mount. Device numbers cannot tell
 * a bind mount apart, and statx has mount numbers only from Linux 5.8. */
bool on_same_mount(long directory, long other) {
  return SYS(renameat, directory, ".", other, ".") == -EBUSY;
}

bool on_own_mount(long directory) {
  return SYS(renameat, directory, ".", AT_FDCWD, "/.") == -EBUSY;
}

long open_child(long parent, const char *name, enum walk walk) {
  if (parent < 0) return parent;
  long child = SYS(openat, parent, name, DIRECTORY);
  if (child == -ENOENT && walk == OWN_MOUNT_CREATING) {
    long error = SYS(mkdirat, parent, name, 0755);
    child = error && error != -EEXIST ? error : SYS(openat, parent, name, DIRECTORY);
  }
  if (child < 0 || walk == ANY_MOUNT || on_same_mount(parent, child)) return child;
  SYS(close, child);
  return -EXDEV;
}

/* Puts a link's target in front of what is left of the path, and returns the directory to go on from. */
static long follow(const struct place *link, struct bytes *path, unsigned hop) {
  /* Two, because the path may lie in the one that was used last. */
  static char storage[2][PATH_MAX];
  struct buffer target = BUFFER(storage[hop % 2]);
  long size = SYS(readlinkat, link->directory, link->name, target.at, target.capacity);
  if (size <= 0) return -ENOTDIR;
  target.size = (size_t)size;
  if (path->size) put_char(&target, '/');
  put(&target, *path);
  if (hop == MAX_HOPS || target.overflowed) return -ELOOP;
  *path = written(&target);
  return starts_with(*path, "/") ? SYS(openat, AT_FDCWD, "/", DIRECTORY) : link->directory;
}

/* Enters each name of the path, or with `to_parent` each but the last. */
static struct place walk_along(struct bytes path, enum walk walk, bool to_parent) {
  struct place place = {.directory = SYS(openat, AT_FDCWD, "/", DIRECTORY)};
  for (unsigned hops = 0; place.directory >= 0 && path.size;) {
    struct bytes component = slice(path, 0, find(path, "/"));
    path = rest(path, component.size + 1);
    if (component.size == 0) continue;
    struct buffer name = BUFFER(place.name);
    put(&name, component);
    if (!*as_string(&name)) place.name[0] = '\0';
    bool is_last = to_parent && path.size == 0;
    long next = is_last ? -ENOTDIR : open_child(place.directory, place.name, walk);
    if (next == -ENOTDIR) next = follow(&place, &path, hops++);
    if (next == -ENOTDIR && is_last) break;
    if (next != place.directory) SYS(close, place.directory);
    place.directory = next;
  }
  return place;
}

long open_directory(struct bytes path, enum walk walk) {
  return walk_along(path, walk, false).directory;
}

long open_listing(struct bytes path, enum walk walk) {
  long directory = open_directory(path, walk);
  if (directory < 0) return directory;
  long listing = SYS(openat, directory, ".", O_RDONLY | O_DIRECTORY);
  SYS(close, directory);
  return listing;
}

struct place locate(struct bytes path) {
  return walk_along(path, ANY_MOUNT, true);
}

struct stat status_at(struct bytes path) {
  struct place place = locate(path);
  struct stat status = status_of(place.directory, place.name);
  SYS(close, place.directory);
  return status;
}

long pin_regular(const struct place *place) {
  struct stat status = {0};
  if (place->directory < 0) return place->directory;
  long pinned = SYS(openat, place->directory, place->name, O_PATH | O_NOFOLLOW);
  if (pinned < 0 || (SYS(fstat, pinned, &status) == 0 && S_ISREG(status.st_mode))) return pinned;
  SYS(close, pinned);
  return -EMEDIUMTYPE;
}

const char *join(struct buffer out, const char *directory, const char *name) {
  put_text(&out, directory);
  put_char(&out, '/');
  put_text(&out, name);
  return as_string(&out);
}

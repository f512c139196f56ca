/* The host's files. Every descriptor is closed again, so the real runtime inherits only what this program did. */
#include "runtime.h"

/* This program is far smaller, and runc and crun are far larger, so they are never read. */
enum { MAX_OWN_SIZE = 256 << 10 };

const char *c_path(struct bytes path) {
  static char storage[PATH_MAX];
  struct buffer out = BUFFER(storage);
  put(&out, path);
  return as_string(&out);
}

/* Follows links. The mode is zero if there is no such file. */
static struct stat target_status(struct bytes path) {
  struct stat status = {0};
  SYS(newfstatat, AT_FDCWD, c_path(path), &status, 0);
  return status;
}

struct host_node host_node(struct bytes path) {
  struct stat status = status_of(AT_FDCWD, starts_with(path, "/") ? c_path(path) : "");
  uint64_t device = status.st_rdev;
  unsigned mode = status.st_mode;
  return (struct host_node){.type = S_ISCHR(mode) ? 'c' : S_ISBLK(mode) ? 'b' : S_ISFIFO(mode) ? 'p' : '\0',
                            .major = device >> 8 & 0xfff,
                            .minor = (device & 0xff) | (device >> 12 & 0xfff00),
                            .mode = mode & 07777};
}

/* Opens nothing but a regular file, since opening a pipe could wait, and opening a device could act. */
static struct bytes file_up_to(struct bytes path, int64_t max_size) {
  struct stat status = target_status(path);
  if (!status.st_mode) return MISSING;
  struct bytes content = MISSING;
  bool fits = S_ISREG(status.st_mode) && status.st_size <= max_size;
  long file = fits ? SYS(openat, AT_FDCWD, c_path(path), O_RDONLY | O_NONBLOCK | O_NOCTTY) : -EFBIG;
  if (file >= 0) {
    map_file(file, (uint64_t)max_size, &content);
    SYS(close, file);
  }
  return content.at ? content : text("");
}

struct bytes host_file(struct bytes path) {
  return file_up_to(path, MAX_FILE);
}

bool is_same_file(struct bytes path, struct bytes other) {
  struct stat a = target_status(path), b = target_status(other);
  return a.st_mode && b.st_mode && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool is_own_program(struct bytes path) {
  return is_this_program(file_up_to(path, MAX_OWN_SIZE));
}

bool is_foreign_program(struct bytes path) {
  return target_status(path).st_mode && !is_own_program(path);
}

static long write_all(long file, struct bytes content) {
  while (content.size) {
    long size = SYS(write, file, content.at, content.size);
    if (size <= 0) return size ? size : -EIO;
    content = rest(content, (uint64_t)size);
  }
  return 0;
}

long rewrite_file(struct bytes path, struct bytes content) {
  static char storage[PATH_MAX];
  struct buffer name = BUFFER(storage);
  put(&name, path);
  put_text(&name, ".cdigen");
  const char *draft = as_string(&name);
  struct stat old = target_status(path);
  SYS(unlinkat, AT_FDCWD, draft, 0);
  long file = SYS(openat, AT_FDCWD, draft, O_WRONLY | O_CREAT | O_EXCL, 0600);
  if (file < 0) return file;
  /* Only root may give a file away. Anyone else's copy is their own, which serves as well. */
  SYS(fchown, file, old.st_uid, old.st_gid);
  long error = SYS(fchmod, file, old.st_mode & 0777);
  if (!error) error = write_all(file, content);
  long closing = SYS(close, file);
  if (!error) error = closing;
  if (!error) error = SYS(renameat, AT_FDCWD, draft, AT_FDCWD, c_path(path));
  if (error) SYS(unlinkat, AT_FDCWD, draft, 0);
  return error;
}

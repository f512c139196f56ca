/* Opens and replaces the image's files. The kernel is given one name at a time, and is told to follow no link. */
#include <linux/time.h>

#include "hook.h"

/* The file that is being written, and that does not have its real name yet. */
static volatile long draft_directory = -EBADF;
static char draft_name[48];

/* Renaming "." always fails, but the kernel first checks that it would stay on one mount. Device numbers cannot tell
 * a bind mount apart, and statx has mount numbers only from Linux 5.8. */
bool on_same_mount(long directory, long other) {
  return SYS(renameat, directory, ".", other, ".") == -EBUSY;
}

static long open_child(long parent, struct bytes component, enum walk walk) {
  enum { FLAGS = O_RDONLY | O_DIRECTORY | O_NOFOLLOW };
  char storage[MAX_NAME + 1];
  struct buffer buffer = BUFFER(storage);
  if (equals(component, "..")) return -EINVAL;
  put(&buffer, component);
  const char *name = as_string(&buffer);

  long child = SYS(openat, parent, name, FLAGS);
  if (child == -ENOENT && walk == OWN_MOUNT_CREATING) {
    long error = SYS(mkdirat, parent, name, 0755);
    child = error && error != -EEXIST ? error : SYS(openat, parent, name, FLAGS);
  }
  if (child < 0 || walk == ANY_MOUNT || on_same_mount(parent, child)) return child;
  SYS(close, child);
  return -EXDEV;
}

long open_directory(struct bytes path, enum walk walk) {
  long directory = SYS(openat, AT_FDCWD, "/", O_RDONLY | O_DIRECTORY);
  while (directory >= 0 && path.size) {
    struct bytes component = slice(path, 0, find(path, "/"));
    path = rest(path, component.size + 1);
    if (component.size == 0) continue;
    long child = open_child(directory, component, walk);
    SYS(close, directory);
    directory = child;
  }
  return directory;
}

/* Takes hold of a file without opening it, since just to open a device or a pipe has effects. */
static long pin_regular(long directory, const char *name) {
  struct stat status = {0};
  long pinned = SYS(openat, directory, name, O_PATH | O_NOFOLLOW);
  if (pinned < 0 || (SYS(fstat, pinned, &status) == 0 && S_ISREG(status.st_mode))) return pinned;
  SYS(close, pinned);
  return -EMEDIUMTYPE;
}

long open_regular(long directory, const char *name) {
  long pinned = pin_regular(directory, name);
  if (pinned < 0) return pinned;
  long file = reopen(pinned);
  SYS(close, pinned);
  return file;
}

/* Returns the draft, open. Containers may share a root and have equal process numbers, so the name is the time. */
static long write_draft(long directory, struct bytes content) {
  struct timespec now = {0};
  SYS(clock_gettime, CLOCK_REALTIME, &now);
  struct buffer name = BUFFER(draft_name);
  put_text(&name, ".cdigen-hook-");
  put_digits(&name, (uint64_t)now.tv_sec << 32 | (uint64_t)now.tv_nsec, 16);
  long draft = SYS(openat, directory, as_string(&name), O_WRONLY | O_CREAT | O_EXCL, 0644);
  if (draft < 0) return draft;
  draft_directory = directory;

  while (content.size) {
    long size = SYS(write, draft, content.at, content.size);
    if (size <= 0) {
      SYS(close, draft);
      discard_draft();
      return size ? size : -EIO;
    }
    content = rest(content, (uint64_t)size);
  }
  return draft;
}

void discard_draft(void) {
  if (draft_directory >= 0) SYS(unlinkat, draft_directory, draft_name, 0);
  draft_directory = -EBADF;
}

long cover_file(long directory, const char *name, struct bytes content, long mount) {
  if (scratch_directory() < 0) return scratch_directory();
  long target = pin_regular(directory, name);
  if (target < 0) return target;
  long draft = write_draft(scratch_directory(), content);
  long error = draft < 0 ? draft : mount_over(draft, target, mount == NO_MOUNT ? target : mount);
  discard_draft();
  SYS(close, draft);
  SYS(close, target);
  return error;
}

long replace_file(long directory, const char *name, struct bytes content) {
  long draft = write_draft(directory, content);
  if (draft == -EROFS) return cover_file(directory, name, content, NO_MOUNT) ? -EROFS : 0;
  if (draft < 0) return draft;
  long error = SYS(close, draft);
  if (!error) error = SYS(renameat, directory, draft_name, directory, name);
  discard_draft();
  return error;
}

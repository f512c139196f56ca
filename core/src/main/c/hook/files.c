/* Replaces the image's files, or hides them behind mounts that end with the container. */
#include <linux/fadvise.h>
#include <linux/time.h>

#include "hook.h"

/* Holds the covers of a container that has the host's /dev. */
#define SPARE_SCRATCH "/usr/lib/cdi-nvidia-hook"

/* The file that is being written, and that does not have its real name yet. */
static volatile long draft_directory = -EBADF;
static char draft_name[48];

/* Containers may share a root and have equal process numbers, so the name is the time. */
static const char *new_draft_name(void) {
  struct timespec now = {0};
  SYS(clock_gettime, CLOCK_REALTIME, &now);
  struct buffer name = BUFFER(draft_name);
  put_text(&name, ".cdigen-hook-");
  put_digits(&name, (uint64_t)now.tv_sec << 32 | (uint64_t)now.tv_nsec, 16);
  return as_string(&name);
}

/* Returns the draft, open. */
static long write_draft(long directory, struct bytes content) {
  if (directory < 0) return directory;
  long draft = SYS(openat, directory, new_draft_name(), O_WRONLY | O_CREAT | O_EXCL, 0644);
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

long replace_file(long directory, const char *name, struct bytes content) {
  long draft = write_draft(directory, content);
  if (draft < 0) return draft;
  /* Starts the write to disk, which would otherwise wait for 30 s, and does not wait for it as fsync would. An overlay
   * passes this call on, but not sync_file_range. scan.c mends a cache that a power cut catches in between. */
  SYS(fadvise64, draft, 0, 0, POSIX_FADV_DONTNEED);
  long error = SYS(close, draft);
  if (!error) error = SYS(renameat, directory, draft_name, directory, name);
  if (error) discard_draft();
  draft_directory = -EBADF;
  return error;
}

long turn_into_link(long directory, const char *name, const char *other) {
  /* Containers that share the root may be here at once. */
  long lock = SYS(openat, directory, ".", O_RDONLY);
  long error = SYS(flock, lock, LOCK_EX);
  if (!error && S_ISREG(status_of(directory, name).st_mode)) {
    SYS(unlinkat, directory, other, 0);
    error = SYS(linkat, directory, name, directory, other, 0);
    if (!error) error = SYS(symlinkat, other, directory, new_draft_name());
    if (!error) draft_directory = directory;
    if (!error) error = SYS(renameat, directory, draft_name, directory, name);
    discard_draft();
  }
  SYS(close, lock);
  return error;
}

/* A directory in memory that only this container has. */
static long scratch_directory(void) {
  static long spare = -EBADF;
  if (own_dev() >= 0) return own_dev();
  if (spare >= 0) return spare;
  long point = open_directory(text(SPARE_SCRATCH), OWN_MOUNT_CREATING);
  long error = point < 0 ? point : mount_over(NEW_TMPFS, point);
  struct stat below = status_of(point, ".");
  SYS(close, point);
  if (error) return error;
  /* A container that shares the root may have swapped the path meanwhile. */
  long opened = open_directory(text(SPARE_SCRATCH), ANY_MOUNT), parent = SYS(openat, opened, "..", O_PATH);
  if (status_of(opened, ".").st_dev != below.st_dev && on_own_mount(parent) && is_tmpfs(opened)) spare = opened;
  SYS(close, parent);
  return spare;
}

/* A volume may pass new mounts on to the host, so the mount that holds `directory` is cut off first. */
static long isolate_volume(long directory) {
  if (on_own_mount(directory) || isolate(directory)) return 0;
  long parent = SYS(openat, directory, "..", O_PATH);
  long error = parent < 0 ? parent : on_same_mount(directory, parent) ? isolate_volume(parent) : -EXDEV;
  SYS(close, parent);
  return error;
}

long cover_file(const struct place *place, struct bytes content) {
  long target = pin_regular(place);
  if (target < 0) return target;
  long error = isolate(target) ? 0 : isolate_volume(place->directory);
  long draft = error ? error : write_draft(scratch_directory(), content);
  error = draft < 0 ? draft : mount_over(draft, target);
  discard_draft();
  SYS(close, draft);
  SYS(close, target);
  return error;
}

long cover_with(const char *path, const char *source) {
  struct place to = locate(text(path)), from = locate(text(source));
  long target = pin_regular(&to), file = pin_regular(&from);
  long error = target < 0 ? target : file < 0 ? file : 0;
  bool is_source = same_file(status_of(to.directory, to.name), status_of(from.directory, from.name));
  if (!error && !is_source && !isolate(target)) {
    error = isolate_volume(to.directory);
    if (!error) error = mount_driver_over(file, target);
  }
  const long opened[] = {to.directory, from.directory, target, file};
  for (size_t i = 0; i < sizeof opened / sizeof *opened; i++) SYS(close, opened[i]);
  return error;
}

long lend_file(const char *directory, const char *name, enum walk walk, struct bytes content) {
  struct place place = {.directory = open_directory(text(directory), walk)};
  struct buffer copy = BUFFER(place.name);
  put_text(&copy, name);
  long absent = place.directory;
  if (place.directory >= 0) {
    /* What an earlier start wrote here would outlast this container too. */
    if (status_of(place.directory, name).st_size) SYS(unlinkat, place.directory, name, 0);
    absent = SYS(mknodat, place.directory, name, S_IFREG | 0644, 0);
  } else if (place.directory == -EXDEV) {
    place.directory = open_directory(text(directory), ANY_MOUNT);
  }
  long error = cover_file(&place, content);
  SYS(close, place.directory);
  return error == -ENOENT ? absent : error;
}

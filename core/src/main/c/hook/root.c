/* The hook's view of the file system: the container's root, and the mounts in it. */
#include <asm/statfs.h>
#include <linux/magic.h>
#include <linux/mount.h>

#include "hook.h"

/* The host's /proc/self/fd. A name in it stands for an open file, which nobody can swap for another. */
static long descriptors = -EBADF;
static long dev = -EBADF;
/* The flags that make the root read-only again; zero unless it was unlocked. */
static volatile long locked_flags;

struct descriptor_name {
  char text[24];
};

static struct descriptor_name name_of(long file) {
  struct descriptor_name name = {""};
  struct buffer digits = BUFFER(name.text);
  put_digits(&digits, (uint64_t)file, 10);
  return name;
}

static long type_of(long file) {
  struct statfs system = {0};
  SYS(fstatfs, file, &system);
  return system.f_type;
}

bool is_tmpfs(long file) {
  return type_of(file) == TMPFS_MAGIC;
}

bool is_overlay(long file) {
  return type_of(file) == OVERLAYFS_SUPER_MAGIC;
}

bool is_kernels(long file) {
  long type = type_of(file);
  return type == PROC_SUPER_MAGIC || type == SYSFS_MAGIC;
}

static long open_own_dev(const struct stat *hosts) {
  long opened = SYS(openat, AT_FDCWD, "/dev", O_PATH | O_DIRECTORY | O_NOFOLLOW);
  if (opened < 0 || (is_tmpfs(opened) && status_of(opened, ".").st_dev != hosts->st_dev)) return opened;
  SYS(close, opened);
  return -EXDEV;
}

long enter_root(long root) {
  struct stat hosts_dev = status_of(AT_FDCWD, "/dev/.");
  /* The host's own cache is never changed, even for a container whose root is the host's. */
  if (same_file(status_of(root, "."), status_of(AT_FDCWD, "/"))) return -EREMOTE;
  descriptors = SYS(openat, AT_FDCWD, "/proc/self/fd", O_PATH | O_DIRECTORY);
  if (descriptors < 0) return descriptors;
  long error = SYS(fchdir, root);
  if (!error) error = SYS(chroot, ".");
  if (!error) dev = open_own_dev(&hosts_dev);
  return error;
}

long own_dev(void) {
  return dev;
}

/*
 * Whether the root is the whole of an overlay, so that what is written goes to the container's own layer. A line of
 * mountinfo has the mount's directory in its file system, its mount point, and after a dash its type.
 */
static bool is_own_layer(void) {
  static char storage[1 << 20];
  struct buffer table = BUFFER(storage);
  long file = SYS(openat, descriptors, "../mountinfo", O_RDONLY);
  read_all(file, &table);
  SYS(close, file);
  struct bytes line = rest(written(&table), find(written(&table), " / / "));
  line = slice(line, 0, find(line, "\n"));
  return contains(line, " - overlay ") || contains(line, " - fuse.fuse-overlayfs ");
}

/* runc makes a root read-only after the hooks, and crun 1.8 before them. Any other root may be a shared image. */
void unlock_root(void) {
  struct statfs system = {0};
  SYS(statfs, "/", &system);
  if (!(system.f_flags & MS_RDONLY) || !is_own_layer()) return;
  long flags = MS_REMOUNT | MS_BIND | (system.f_flags & (MS_NOSUID | MS_NODEV | MS_NOEXEC));
  locked_flags = flags | MS_RDONLY;
  if (SYS(mount, NULL, "/", NULL, flags, NULL)) locked_flags = 0;
}

long relock_root(void) {
  return locked_flags ? SYS(mount, NULL, "/", NULL, locked_flags, NULL) : 0;
}

long reopen(long file) {
  return SYS(openat, descriptors, name_of(file).text, O_RDONLY | O_NONBLOCK);
}

/* mount(2) takes only paths, so it is called from among the descriptors. */
static long mount_on(long target, const char *source, const char *type, long flags, const char *data) {
  long error = SYS(fchdir, descriptors);
  if (!error) error = SYS(mount, source, name_of(target).text, type, flags, data);
  while (SYS(chdir, "/")) SYS(exit_group, 1);
  return error;
}

bool isolate(long file) {
  return mount_on(file, NULL, NULL, MS_SLAVE, NULL) == 0;
}

long mount_over(long source, long target) {
  if (source == NEW_TMPFS) return mount_on(target, "cdigen-hook", "tmpfs", MS_NOSUID | MS_NODEV, "mode=755");
  return source < 0 ? source : mount_on(target, name_of(source).text, NULL, MS_BIND, NULL);
}

bool lock_mount(long file) {
  struct statfs system = {0};
  if (SYS(fstatfs, file, &system)) return false;
  long flags = MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID | MS_NODEV | (system.f_flags & MS_NOEXEC);
  return (system.f_flags & MS_RDONLY) || mount_on(file, NULL, NULL, flags, NULL) == 0;
}

/*
 * An image's links can lead the runtime to one place and the hook to another, so the image can choose the source. A
 * second mount of it would escape what the runtime has yet to mask or make read-only. The spec's mounts are read-only.
 */
long mount_driver_over(long source, long target) {
  if (source < 0) return source;
  if (is_kernels(source) || is_kernels(target) || !lock_mount(source)) return -EPERM;
  return mount_over(source, target);
}

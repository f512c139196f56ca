/* The hook's view of the file system: the container's root, and the mounts in it. */
#include <asm/statfs.h>
#include <linux/magic.h>
#include <linux/mount.h>
#include <linux/sched.h>

#include "hook.h"

/* The host's /proc/self/fd. A name in it stands for an open file, which nobody can swap for another. */
static long descriptors = -EBADF;
static long scratch = -EBADF;

struct descriptor_name {
  char text[24];
};

static struct descriptor_name name_of(long file) {
  struct descriptor_name name = {""};
  struct buffer digits = BUFFER(name.text);
  put_digits(&digits, (uint64_t)file, 10);
  return name;
}

static struct statfs file_system_of(long file) {
  struct statfs system = {0};
  SYS(fstatfs, file, &system);
  return system;
}

static long open_own_dev(const struct stat *hosts) {
  long dev = open_directory(text("/dev"), ANY_MOUNT);
  if (dev < 0 || (file_system_of(dev).f_type == TMPFS_MAGIC && status_of(dev, ".").st_dev != hosts->st_dev)) return dev;
  SYS(close, dev);
  return -EXDEV;
}

long enter_root(long root) {
  struct stat container = status_of(root, "."), host = status_of(AT_FDCWD, "/"), dev = status_of(AT_FDCWD, "/dev/.");
  /* The host's own cache is never changed, even for a container whose root is the host's. */
  if (container.st_dev == host.st_dev && container.st_ino == host.st_ino) return -EPERM;
  descriptors = SYS(openat, AT_FDCWD, "/proc/self/fd", O_PATH | O_DIRECTORY);
  if (descriptors < 0) return descriptors;
  long error = SYS(fchdir, root);
  if (!error) error = SYS(chroot, ".");
  if (!error) scratch = open_own_dev(&dev);
  return error;
}

long scratch_directory(void) {
  return scratch;
}

/*
 * runc makes a root read-only after the hooks, and crun 1.8 before them. Only an overlay is reopened, since what is
 * written there goes to the container's own layer; any other root may be an image that containers share.
 */
void regain_write_access(void) {
  struct statfs system = {0};
  SYS(statfs, "/", &system);
  bool is_overlay = system.f_type == OVERLAYFS_SUPER_MAGIC || system.f_type == FUSE_SUPER_MAGIC;
  if (!is_overlay || !(system.f_flags & MS_RDONLY) || SYS(unshare, CLONE_NEWNS)) return;
  long kept = system.f_flags & (MS_NOSUID | MS_NODEV | MS_NOEXEC);
  SYS(mount, NULL, "/", NULL, MS_REMOUNT | MS_BIND | kept, NULL);
}

long reopen(long file) {
  return SYS(openat, descriptors, name_of(file).text, O_RDONLY | O_NONBLOCK);
}

long mount_over(long source, long target, long mount) {
  long error = SYS(fchdir, descriptors);
  if (error) return error;
  /* A volume may pass new mounts on to the host. This fails, harmlessly, on a file that is no mount. */
  SYS(mount, NULL, name_of(mount).text, NULL, MS_SLAVE | MS_REC, NULL);
  error = SYS(mount, name_of(source).text, name_of(target).text, NULL, MS_BIND, NULL);
  if (SYS(chdir, "/")) finish();
  return error;
}

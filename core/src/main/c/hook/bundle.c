/* Finds the container's root. What is read here was written by the runtime and the engine, and not by the image. */
#include <asm/signal.h>
#include <linux/mman.h>

#include "hook.h"

enum { STANDARD_INPUT = 0, MAX_STATE = 4 << 20, MAX_CONFIG = 64 << 20 };

/* Opens the directory that a JSON string names. */
static long open_named(long base, struct bytes value) {
  char storage[PATH_MAX];
  struct buffer path = BUFFER(storage);
  if (!json_decode(value, &path)) return -EBADMSG;
  return SYS(openat, base, as_string(&path), O_PATH | O_DIRECTORY);
}

static long map_config(long bundle, struct bytes *config) {
  long file = bundle < 0 ? bundle : SYS(openat, bundle, "config.json", O_RDONLY);
  long error = file < 0 ? file : map_file(file, MAX_CONFIG, config);
  SYS(close, file);
  return error;
}

/* Whether the runtime makes /run anew in memory, which a volume from a tmpfs of the host's would look like. */
static bool has_own_run(struct bytes mounts) {
  bool own = false;
  for (struct bytes mount; (mount = json_take_element(&mounts)).at;) {
    struct bytes destination = json_member(mount, "destination");
    if (equals(destination, "\"/run\"") || equals(destination, "\"/var/run\"")) {
      own = equals(json_member(mount, "type"), "\"tmpfs\"");
    }
  }
  return own;
}

/* A remapped user may not read the bundle. runc starts hooks in the root, which by then has its /proc. */
static long open_working_directory(void) {
  long root = SYS(openat, AT_FDCWD, ".", O_PATH | O_DIRECTORY);
  long proc = SYS(openat, root, "proc", O_PATH | O_DIRECTORY | O_NOFOLLOW);
  bool is_container = proc >= 0 && !on_same_mount(root, proc);
  SYS(close, proc);
  return is_container ? root : -EACCES;
}

struct container open_container(void) {
  static char storage[MAX_STATE];
  struct buffer state = BUFFER(storage);
  long error = read_all(STANDARD_INPUT, &state);
  if (error) return (struct container){.root = error};

  long bundle = open_named(AT_FDCWD, json_member(written(&state), "bundle"));
  struct bytes config = MISSING;
  error = map_config(bundle, &config);
  /* Only crun names the root in the state, and some of its releases give the wrong bundle. */
  struct bytes stated = json_member(written(&state), "root"), configured = json_member(config, "root");
  struct bytes path = json_member(configured, "path");
  long root = stated.at ? open_named(bundle, stated) : error ? error : open_named(bundle, path);
  struct container container = {
      .root = root == -EACCES ? open_working_directory() : root,
      .may_be_shared = starts_with(path, "\"/") && !is_overlay(root),
      .read_only = equals(json_member(configured, "readonly"), "true"),
  };
  /* Only an image with Nix's store needs to know, and the mounts are most of the file. */
  container.has_own_run = status_of(container.root, "nix").st_mode && has_own_run(json_member(config, "mounts"));
  unmap(config);
  SYS(close, bundle);
  return container;
}

/* Whether the directory has the driver that lies beside this program, at the path where the spec mounts it. */
static bool has_our_driver(long root, const char *libraries) {
  static char storage[2 * PATH_MAX];
  struct buffer path = BUFFER(storage);
  long size = SYS(readlinkat, AT_FDCWD, "/proc/self/exe", storage, PATH_MAX);
  while (size > 0 && storage[size - 1] != '/') size--;
  if (size <= 0) return false;
  path.size = (size_t)size;
  put_text(&path, libraries);
  struct stat ours = status_of(AT_FDCWD, as_string(&path));
  return S_ISDIR(ours.st_mode) && same_file(ours, status_of(root, libraries + 1));
}

/* Shared with the reader, which sets `root` to zero once it has found the same root. */
static struct container *answer;

/*
 * runc starts a hook some milliseconds before its Go runtime gets round to writing the state. A child waits for that,
 * outside the container's root, while the hook does all that needs only the root.
 */
struct container open_container_early(const char *libraries) {
  long root = open_working_directory();
  struct stat status = status_of(root, ".");
  bool is_container = root >= 0 && !same_file(status, status_of(AT_FDCWD, "/")) && has_our_driver(root, libraries);
  long memory = !is_container ? -ENOENT
                              : SYS(mmap, NULL, sizeof *answer, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory > 0) {
    answer = (struct container *)memory;
    answer->root = -ECHILD;
    on_signal(SIGCHLD, SIG_DFL);
    long reader = SYS(clone, SIGCHLD);
    if (reader > 0) return (struct container){.root = root, .reader = reader};
    if (reader == 0) {
      struct container stated = open_container();
      if (stated.root >= 0) stated.root = same_file(status, status_of(stated.root, ".")) ? 0 : -EXDEV;
      *answer = stated;
      for (;;) SYS(exit_group, 0);
    }
  }
  SYS(close, root);
  return open_container();
}

long await_container(struct container *container) {
  if (container->reader <= 0) return 0;
  long error = SYS(wait4, container->reader, NULL, 0, NULL), root = container->root;
  if (error < 0 || answer->root) return error < 0 ? error : answer->root;
  *container = *answer;
  container->root = root;
  return 0;
}

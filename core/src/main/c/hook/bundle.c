/* Finds the container's root. What is read here was written by the runtime and the engine, and not by the image. */
#include "hook.h"

enum { STANDARD_INPUT = 0, MAX_STATE = 4 << 20, MAX_CONFIG = 64 << 20 };

/* Opens the directory that a JSON string names. */
static long open_named(long base, struct bytes value) {
  char storage[PATH_MAX];
  struct buffer path = BUFFER(storage);
  if (!json_decode(value, &path)) return -EBADMSG;
  return SYS(openat, base, as_string(&path), O_PATH | O_DIRECTORY);
}

static long open_configured_root(long bundle) {
  long file = SYS(openat, bundle, "config.json", O_RDONLY);
  if (file < 0) return file;
  struct bytes config;
  long error = map_file(file, MAX_CONFIG, &config);
  SYS(close, file);
  if (error) return error;
  long root = open_named(bundle, json_member(json_member(config, "root"), "path"));
  unmap(config);
  return root;
}

/* A remapped user may not read the bundle. runc starts hooks in the root, which by then has its /proc. */
static long open_working_directory(void) {
  long root = SYS(openat, AT_FDCWD, ".", O_PATH | O_DIRECTORY);
  long proc = SYS(openat, root, "proc", O_PATH | O_DIRECTORY | O_NOFOLLOW);
  bool is_container = proc >= 0 && !on_same_mount(root, proc);
  SYS(close, proc);
  return is_container ? root : -EACCES;
}

long open_container_root(void) {
  static char storage[MAX_STATE];
  struct buffer state = BUFFER(storage);
  long error = read_all(STANDARD_INPUT, &state);
  if (error) return error;

  long bundle = open_named(AT_FDCWD, json_member(written(&state), "bundle"));
  /* Only crun names the root in the state, and some of its releases give the wrong bundle. */
  struct bytes stated = json_member(written(&state), "root");
  long root = stated.at ? open_named(bundle, stated) : bundle < 0 ? bundle : open_configured_root(bundle);
  SYS(close, bundle);
  return root == -EACCES ? open_working_directory() : root;
}

/*
 * Shows the driver's files at their own paths. They come in one mount, since each of a runtime's mounts costs as much
 * as several links, and since an engine may store a container's mounts for longer than the files keep their names.
 */
#include "hook.h"

#define TREE "files"
#define NIX_DRIVER "/run/opengl-driver/lib"

static bool is_empty(long directory) {
  struct listing listing = {.directory = SYS(openat, directory, ".", O_RDONLY)};
  bool empty = !next_name(&listing) && !listing.error;
  SYS(close, listing.directory);
  return empty;
}

static bool is_drivers_own(const char *path, const struct options *options) {
  for (size_t i = 0; i < options->directory_count; i++) {
    if (equals(text(path), options->directories[i])) return true;
  }
  return false;
}

/* `source` is a directory of the tree, and ends with a NUL that is not counted. Its path in the container is `path`. */
static void show_directory(struct buffer source, const char *path, const struct options *options) {
  struct listing listing = {.directory = open_listing(written(&source), ANY_MOUNT)};
  if (listing.directory < 0) return;
  long directory = open_directory(text(path), OWN_MOUNT_CREATING), error = directory < 0 ? directory : 0;
  /* One mount serves, unless it would hide something of the image's or a volume. */
  bool whole = !error && is_drivers_own(path, options) && is_empty(directory);
  if (!error && !(whole && !mount_driver_over(listing.directory, directory))) {
    for (const char *name; (name = next_name(&listing));) {
      struct buffer child = source;
      put_char(&child, '/');
      put_text(&child, name);
      if (!*as_string(&child)) continue;
      child.size--;
      if (S_ISDIR(status_of(listing.directory, name).st_mode) || is_drivers_own(path, options)) {
        show_directory(child, path, options);
        continue;
      }
      long failure = place_link(directory, path, child.at, options);
      if (failure == -EEXIST) failure = cover_with(path, child.at);
      if (failure) error = failure;
    }
    if (!error) error = listing.error;
    source.at[source.size] = '\0';
  }
  if (error && !same_file(status_at(text(path)), status_of(listing.directory, "."))) {
    leave_reason(*path ? path : "/", "some of the driver's files are not here", error);
  }
  SYS(close, directory);
  SYS(close, listing.directory);
}

void show_files(const struct options *options) {
  static char storage[PATH_MAX];
  /* A newer crun makes the spec's mounts read-only only after the hook, and would miss those that are made from them. */
  long driver = open_directory(text(options->libraries), ANY_MOUNT);
  lock_mount(driver);
  SYS(close, driver);
  struct buffer source = BUFFER(storage);
  source.size = text(join(source, options->libraries, TREE)).size;
  /* The end of the one string is the path in the container, and grows with it. */
  show_directory(source, storage + source.size, options);
}

/* Programs built with Nix have this directory in their run path. */
void show_driver_to_nix(const struct options *options, bool has_own_run) {
  if (!S_ISDIR(status_at(text("/nix/store")).st_mode) || status_at(text(NIX_DRIVER "/libcuda.so.1")).st_size) return;
  long run = open_directory(text("/run"), has_own_run ? ANY_MOUNT : OWN_MOUNT_CREATING);
  long parent = open_child(run, "opengl-driver", OWN_MOUNT_CREATING);
  long lib = open_child(parent, "lib", OWN_MOUNT_CREATING);
  long driver = open_directory(text(options->libraries), ANY_MOUNT);
  long error = lib < 0 ? lib : mount_driver_over(driver, lib);
  if (error) leave_reason(NIX_DRIVER, "the driver is not here", error);
  const long opened[] = {run, parent, lib, driver};
  for (size_t i = 0; i < sizeof opened / sizeof *opened; i++) SYS(close, opened[i]);
}

/* Links for what reads no cache: musl, the link editor, and absolute paths. Also the leftovers in their way. */
#include "hook.h"

/* With its final slash. */
static struct bytes parent_of(const char *path) {
  struct bytes parent = text(path);
  while (parent.size && char_at(parent, parent.size - 1) != '/') parent.size--;
  return parent;
}

static bool lies_in(struct bytes path, const char *directory) {
  return directory && starts_with(path, directory) && char_at(path, text(directory).size) == '/';
}

/* A file mount leaves an empty file in the container's layer, and ldconfig or a hook leaves links to it. */
static bool is_leftover(const char *path) {
  struct stat status = status_at(text(path));
  return status.st_mode == 0 || (S_ISREG(status.st_mode) && status.st_size == 0);
}

long place_link(long directory, const char *path, const char *target, const struct options *options) {
  static char storage[PATH_MAX];
  const char *name = path + parent_of(path).size;
  long error = directory < 0 ? directory : SYS(symlinkat, target, directory, name);
  if (error != -EEXIST) return error;
  long size = SYS(readlinkat, directory, name, storage, sizeof storage);
  struct bytes old = {storage, size > 0 ? (size_t)size : 0};
  if (equals(old, target)) return 0;
  bool is_ours = lies_in(old, options->libraries) || lies_in(old, options->compat);
  if ((!is_ours && !is_leftover(path)) || SYS(unlinkat, directory, name, 0)) return -EEXIST;
  return SYS(symlinkat, target, directory, name);
}

/* An image may have dozens, most of them side by side, so each directory is opened once. */
void remove_leftovers(struct bytes paths, const struct options *options) {
  static char storage[PATH_MAX];
  if (!string_at(paths, 0).size) return;
  long driver = open_directory(text(options->libraries), ANY_MOUNT), directory = -EBADF;
  struct bytes opened = MISSING;
  for (struct bytes path; (path = string_at(paths, 0)).size; paths = rest(paths, path.size + 1)) {
    struct bytes parent = parent_of(path.at);
    const char *name = path.at + parent.size;
    if (!is_library_name(text(name)) || !status_of(driver, name).st_mode || !is_leftover(path.at)) continue;
    if (!opened.at || !same_bytes(parent, opened)) {
      SYS(close, directory);
      directory = open_directory(parent, OWN_MOUNT);
      opened = parent;
    }
    if (!SYS(unlinkat, directory, name, 0)) continue;
    /* One in a volume, or on a read-only root, can only be hidden. */
    long error = cover_with(path.at, join(BUFFER(storage), options->libraries, name));
    if (error && error != -ENOENT) leave_reason(path.at, "this empty file may hide the driver", error);
  }
  SYS(close, directory);
  SYS(close, driver);
}

/* A program that got some libraries of the host's driver and some of the image's would fail. */
static const char *chosen(const char *target, const struct options *options, bool uses_compat) {
  static char storage[PATH_MAX];
  if (!uses_compat || !options->compat || !lies_in(text(target), options->libraries)) return target;
  const char *own = join(BUFFER(storage), options->compat, target + parent_of(target).size);
  return S_ISREG(status_at(text(own)).st_mode) ? own : target;
}

/* Makes all links from `first` on that share its directory, since to open one costs more than to make a link. */
static void make_links_beside(const struct options *options, bool uses_compat, size_t first, bool *tried) {
  struct bytes parent = parent_of(options->links[first].path);
  long directory = open_directory(parent, OWN_MOUNT_CREATING);
  bool explained = false;
  for (size_t i = first; i < options->link_count; i++) {
    struct link link = options->links[i];
    if (tried[i] || !same_bytes(parent_of(link.path), parent)) continue;
    tried[i] = true;
    long error = place_link(directory, link.path, chosen(link.target, options, uses_compat), options);
    if (!error || error == -EEXIST || explained) continue;
    leave_reason(link.path, "this link, and any like it, was not made", error);
    explained = true;
  }
  SYS(close, directory);
}

void make_links(const struct options *options, bool uses_compat) {
  static bool tried[MAX_LINKS];
  for (size_t i = 0; i < options->link_count; i++) tried[i] = false;
  for (size_t i = 0; i < options->link_count; i++) {
    if (!tried[i]) make_links_beside(options, uses_compat, i, tried);
  }
}

static long link_all(const char *source, const char *destination, long directory, const struct options *options) {
  static char path[PATH_MAX], target[PATH_MAX];
  struct listing listing = {.directory = open_listing(text(source), ANY_MOUNT)};
  long error = 0;
  for (const char *name; (!error || error == -EEXIST) && (name = next_name(&listing));) {
    if (!is_library_name(text(name))) continue;
    error = place_link(directory, join(BUFFER(path), destination, name), join(BUFFER(target), source, name), options);
  }
  SYS(close, listing.directory);
  return error && error != -EEXIST ? error : listing.error;
}

static bool link_driver_into(const char *path, long directory, const struct options *options, bool uses_compat) {
  long error = link_all(options->libraries, path, directory, options);
  if (!error && uses_compat) error = link_all(options->compat, path, directory, options);
  if (error) leave_reason(path, "the driver was not linked here either", error);
  SYS(close, directory);
  return !error;
}

/* Red Hat's loader looks only in /usr/lib64, and every other in /usr/lib. */
bool link_whole_driver(const struct options *options, bool uses_compat) {
  long lib64 = open_directory(text("/usr/lib64"), OWN_MOUNT);
  return (lib64 == -ENOENT || link_driver_into("/usr/lib64", lib64, options, uses_compat)) &&
         link_driver_into("/usr/lib", open_directory(text("/usr/lib"), OWN_MOUNT_CREATING), options, uses_compat);
}

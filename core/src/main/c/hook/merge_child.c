/*
 * The child that reads the image's files. It has no privileges, so a link leads it only where the container's own
 * programs can go, and it may make no system call but those that read files.
 */
#include "hook.h"

#define LIBCUDA "libcuda.so.1"
#define COMPAT_PREFIX "libcuda.so."
#define COMPAT_UNUSED "the image's own CUDA driver is not used: "

/* An image's own CUDA driver. `version` is missing if there is none. */
struct compat {
  struct bytes version;
  struct bytes file;
  struct libraries libraries;
};

struct bytes kept(struct bytes name) {
  static char storage[4 * MAX_LIBRARIES * MAX_NAME];
  static size_t used;
  struct buffer copy = empty_buffer(storage + used, sizeof storage - used);
  put(&copy, name);
  const char *string = as_string(&copy);
  used += copy.size;
  return text(string);
}

long map_regular(long directory, const char *name, struct bytes *content) {
  struct stat status = {0};
  long error = SYS(newfstatat, directory, name, &status, 0);
  if (error || !S_ISREG(status.st_mode)) return error ? error : -EMEDIUMTYPE;
  long file = SYS(openat, directory, name, O_RDONLY | O_NONBLOCK | O_NOCTTY);
  error = map_file(file, UINT64_MAX, content);
  SYS(close, file);
  return error;
}

static bool add_directory(struct libraries *all, const char *path, long directory, enum abi abi) {
  struct listing listing = {.directory = directory};
  for (const char *name; (name = next_name(&listing));) {
    if (!is_library_name(text(name))) continue;
    struct bytes copy = kept(text(name));
    if (copy.size == 0 || !libraries_add(all, (struct library){copy, path, abi, copy, .lasting = false})) return false;
  }
  return !listing.error;
}

/* Whether the driver's directory has lost no library: each link there leads to a file, and libcuda is among them. */
static bool is_whole(const struct libraries *driver, long directory, const struct options *options) {
  for (size_t i = 0; i < driver->count; i++) {
    struct stat status;
    if (driver->at[i].abi == NATIVE_ABI && SYS(newfstatat, directory, driver->at[i].name.at, &status, 0) == -ENOENT) {
      return false;
    }
  }
  bool expects_cuda = false;
  for (size_t i = 0; i < options->link_count; i++) expects_cuda |= contains(text(options->links[i].path), "/" LIBCUDA);
  return expects_cuda ? libraries_find(driver, text(LIBCUDA), NATIVE_ABI) != NULL : driver->count > 0;
}

/* An engine may have stored the arguments before an upgrade, so the directory's own word comes first. */
static struct bytes version_in(long directory, const char *name, struct bytes given) {
  struct bytes content;
  return map_regular(directory, name, &content) ? given : take_word(&content);
}

/* Needs, as NVIDIA does, exactly one regular file named libcuda.so.*.*. Returns what is amiss, or NULL. */
static const char *find_compat(const char *path, struct compat *compat) {
  long directory = SYS(openat, AT_FDCWD, path, O_RDONLY | O_DIRECTORY);
  if (directory < 0) return COMPAT_UNUSED "its directory cannot be read by every user";
  if (!add_directory(&compat->libraries, path, directory, NATIVE_ABI)) return COMPAT_UNUSED "it has too many libraries";
  struct bytes found = MISSING;
  for (size_t i = 0; i < compat->libraries.count; i++) {
    struct bytes name = compat->libraries.at[i].name;
    if (!starts_with(name, COMPAT_PREFIX) || !contains(rest(name, sizeof COMPAT_PREFIX - 1), ".")) continue;
    if (!S_ISREG(status_of(directory, name.at).st_mode)) continue;
    if (found.at) return COMPAT_UNUSED "it has more than one version";
    found = name;
  }
  if (!found.at) return NULL;
  if (map_regular(directory, found.at, &compat->file)) return COMPAT_UNUSED "it cannot be read by every user";
  compat->version = rest(found, sizeof COMPAT_PREFIX - 1);
  return NULL;
}

/* Returns why a driver that the rule prefers is not used, or NULL. */
static const char *choose_compat(const struct compat *compat, struct libraries *all) {
  const struct libraries *own = &compat->libraries;
  if (!libraries_find(own, text(LIBCUDA), NATIVE_ABI)) return COMPAT_UNUSED "it has no " LIBCUDA;
  if (all->count + own->count > MAX_LIBRARIES) return COMPAT_UNUSED "it has too many libraries";
  for (size_t i = 0; i < own->count; i++) libraries_add(all, own->at[i]);
  return NULL;
}

/* Fills `all` with the driver that the container is to get, and returns what is amiss, or NULL. */
static const char *choose_driver(const struct options *options, struct libraries *all, struct verdict *verdict) {
  static struct compat compat;
  /* While still root, for images whose directories only root may enter. */
  long native = open_listing(text(options->libraries), ANY_MOUNT);
  long for_i386 = options->libraries32 ? open_listing(text(options->libraries32), ANY_MOUNT) : -ENOENT;
  bool has_compat = options->compat && S_ISDIR(status_at(text(options->compat)).st_mode);
  if (drop_privileges()) return "privileges cannot be dropped";
  if (forbid_system_calls()) return "system calls cannot be filtered";

  if (!add_directory(all, options->libraries, native, NATIVE_ABI) ||
      (options->libraries32 && !add_directory(all, options->libraries32, for_i386, ABI_I386))) {
    all->count = 0;
    return "the driver's directory cannot be read, or has too many libraries";
  }
  verdict->driver_is_whole = is_whole(all, native, options);
  if (!verdict->driver_is_whole) return "the driver's directory has lost libraries; generate the spec again";

  const char *remark = has_compat ? find_compat(options->compat, &compat) : NULL;
  if (!compat.version.at) return remark;
  struct host_versions host = {
      .driver = version_in(native, "driver-version", options->versions.driver),
      .cuda = version_in(native, "cuda-version", options->versions.cuda),
  };
  if (!prefers_compat(compat.file, compat.version, host)) return NULL;
  remark = choose_compat(&compat, all);
  verdict->uses_compat = !remark;
  return remark;
}

_Noreturn void merge_in_sandbox(struct bytes file, bool system, const struct options *options, struct reply *reply) {
  static struct libraries all;
  struct buffer out = BUFFER(reply->cache), problem = BUFFER(reply->problem), leftovers = BUFFER(reply->leftovers);
  struct verdict verdict = {0};
  close_everything();
  const char *remark = choose_driver(options, &all, &verdict);
  if (all.count) {
    /* A power cut leaves a file that was not yet written empty, or full of zeros. */
    bool lost = file.at && char_at(file, 0) == '\0';
    struct cache cache;
    const char *fault = cache_read(lost ? MISSING : file, &cache);
    if (fault) cache.count = 0;
    if (system) verdict.has_system_libc = scan_image(&cache, lost, &all, &leftovers);
    if (!fault) fault = cache_merge(&cache, &all, &out);
    if (!remark && all.count == MAX_LIBRARIES) remark = "the image has too many libraries that it has not cached";
    if (fault) remark = fault;
  }
  put_text(&problem, remark);
  reply->verdict = verdict;
  reply->size = out.size;
  finish();
}

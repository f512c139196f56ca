/*
 * The child that reads the image's files. It lists directories without privileges, so a link leads it only where the
 * container's own programs can go. Then it gives up system calls, and only then looks inside a file.
 */
#include "hook.h"

#define COMPAT_PREFIX "libcuda.so."

/* An image's own CUDA driver. `version` is missing if there is none. */
struct compat {
  struct bytes version;
  struct bytes file;
  struct libraries libraries;
};

static long open_as_a_program_would(const char *directory) {
  return SYS(openat, AT_FDCWD, directory, O_RDONLY | O_DIRECTORY);
}

static struct bytes kept(struct bytes name) {
  static char storage[2 * MAX_LIBRARIES * MAX_NAME];
  static size_t used;
  struct buffer copy = empty_buffer(storage + used, sizeof storage - used);
  put(&copy, name);
  const char *string = as_string(&copy);
  used += copy.size;
  return text(string);
}

/* `opened` is the directory, if it is open already. */
static bool add_directory(struct libraries *all, const char *path, long opened, enum abi abi) {
  struct listing listing = {.directory = opened >= 0 ? opened : open_as_a_program_would(path)};
  for (const char *name; (name = next_name(&listing));) {
    if (!starts_with(text(name), "lib") || !contains(text(name), ".so")) continue;
    struct library library = {kept(text(name)), path, abi};
    if (library.name.size == 0 || !libraries_add(all, library)) return false;
  }
  return listing.directory >= 0;
}

/* NVIDIA's condition: exactly one regular file is named libcuda.so.*.* */
static void find_compat(const char *path, struct compat *compat) {
  long directory = open_as_a_program_would(path);
  if (directory < 0 || !add_directory(&compat->libraries, path, directory, NATIVE_ABI)) return;
  struct bytes found = MISSING;
  for (size_t i = 0; i < compat->libraries.count; i++) {
    struct bytes name = compat->libraries.at[i].name;
    if (!starts_with(name, COMPAT_PREFIX) || !contains(rest(name, sizeof COMPAT_PREFIX - 1), ".")) continue;
    if (!S_ISREG(status_of(directory, name.at).st_mode)) continue;
    if (found.at) return;
    found = name;
  }
  if (!found.at) return;
  long file = SYS(openat, directory, found.at, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
  if (map_file(file, UINT64_MAX, &compat->file) == 0) compat->version = rest(found, sizeof COMPAT_PREFIX - 1);
}

/* Returns why a driver that the rule prefers is not used, or NULL. */
static const char *choose_compat(const struct compat *compat, struct host_versions host, struct libraries *all) {
  if (!compat->version.at || !prefers_compat(compat->file, compat->version, host)) return NULL;
  if (!libraries_have(&compat->libraries, text("libcuda.so.1"), NATIVE_ABI)) {
    return "the image's newer CUDA driver is not used, because its directory has no libcuda.so.1";
  }
  if (all->count + compat->libraries.count > MAX_LIBRARIES) {
    return "the image's newer CUDA driver is not used, because its directory has too many libraries";
  }
  for (size_t i = 0; i < compat->libraries.count; i++) libraries_add(all, compat->libraries.at[i]);
  return NULL;
}

static const char *merge(struct bytes cache, const struct options *options, struct buffer *out) {
  static struct libraries all;
  static struct compat compat;
  close_everything();
  /* While still root, for images whose directories only root may enter. This fails if a link is on the way. */
  long native = open_directory(text(options->libraries), ANY_MOUNT);
  long narrow = options->libraries32 ? open_directory(text(options->libraries32), ANY_MOUNT) : -ENOENT;

  if (drop_privileges()) return "privileges cannot be dropped";
  if (!add_directory(&all, options->libraries, native, NATIVE_ABI) ||
      (options->libraries32 && !add_directory(&all, options->libraries32, narrow, ABI_I386))) {
    return "the driver's directory cannot be read, or has too many libraries";
  }
  if (options->compat) find_compat(options->compat, &compat);

  if (forbid_system_calls()) return "system calls cannot be filtered";
  const char *remark = choose_compat(&compat, options->versions, &all);
  const char *problem = cache_merge(cache, &all, out);
  return problem ? problem : remark;
}

_Noreturn void merge_in_sandbox(struct bytes cache, const struct options *options, struct reply *reply) {
  struct buffer out = BUFFER(reply->cache), problem = BUFFER(reply->problem);
  put_text(&problem, merge(cache, options, &out));
  reply->size = out.size;
  finish();
}

/*
 * The child that reads the image's files. It lists directories without privileges, so a link leads it only where the
 * container's own programs can go. Then it gives up system calls, and only then looks inside a file.
 */
#include "hook.h"

#define COMPAT_PREFIX "libcuda.so."
#define COMPAT_UNUSED "the image's own CUDA driver is not used: "

/* An image's own CUDA driver. `version` is missing if there is none. */
struct compat {
  struct bytes version;
  struct bytes file;
  struct libraries libraries;
};

static long open_as_a_program_would(const char *directory) {
  return SYS(openat, AT_FDCWD, directory, O_RDONLY | O_DIRECTORY);
}

/* Returns a lasting copy, with a NUL after it; an empty one if there is no room. */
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

/* Needs, as NVIDIA does, exactly one regular file named libcuda.so.*.*. Returns what is amiss, or NULL. */
static const char *find_compat(const char *path, struct compat *compat) {
  long directory = open_as_a_program_would(path);
  if (directory < 0) return directory == -ENOENT ? NULL : COMPAT_UNUSED "its directory cannot be read by every user";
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
  long file = SYS(openat, directory, found.at, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
  if (map_file(file, UINT64_MAX, &compat->file)) return COMPAT_UNUSED "it cannot be read by every user";
  compat->version = rest(found, sizeof COMPAT_PREFIX - 1);
  return NULL;
}

/* Returns why a driver that the rule prefers is not used, or NULL. */
static const char *choose_compat(const struct compat *compat, struct host_versions host, struct libraries *all) {
  const struct libraries *own = &compat->libraries;
  if (!prefers_compat(compat->file, compat->version, host)) return NULL;
  if (!libraries_have(own, text("libcuda.so.1"), NATIVE_ABI)) return COMPAT_UNUSED "it has no libcuda.so.1";
  if (all->count + own->count > MAX_LIBRARIES) return COMPAT_UNUSED "it has too many libraries";
  for (size_t i = 0; i < own->count; i++) libraries_add(all, own->at[i]);
  return NULL;
}

static const char *merge(struct bytes cache, const struct options *options, struct buffer *out) {
  static struct libraries all;
  static struct compat compat;
  close_everything();
  /* While still root, for images whose directories only root may enter. This fails if a link is on the way. */
  long native = open_directory(text(options->libraries), ANY_MOUNT);
  long for_i386 = options->libraries32 ? open_directory(text(options->libraries32), ANY_MOUNT) : -ENOENT;

  if (drop_privileges()) return "privileges cannot be dropped";
  if (!add_directory(&all, options->libraries, native, NATIVE_ABI) ||
      (options->libraries32 && !add_directory(&all, options->libraries32, for_i386, ABI_I386))) {
    return "the driver's directory cannot be read, or has too many libraries";
  }
  const char *remark = options->compat ? find_compat(options->compat, &compat) : NULL;

  if (forbid_system_calls()) return "system calls cannot be filtered";
  if (compat.version.at) remark = choose_compat(&compat, options->versions, &all);
  const char *problem = cache_merge(cache, &all, out);
  return problem ? problem : remark;
}

_Noreturn void merge_in_sandbox(struct bytes cache, const struct options *options, struct reply *reply) {
  struct buffer out = BUFFER(reply->cache), problem = BUFFER(reply->problem);
  put_text(&problem, merge(cache, options, &out));
  reply->size = out.size;
  finish();
}

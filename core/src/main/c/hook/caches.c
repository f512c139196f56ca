/* Replaces each of the image's library caches with what a sandboxed child makes of it. Neither is parsed here. */
#include <asm/signal.h>
#include <linux/mman.h>

#include "hook.h"

#define CACHE_NAME "ld.so.cache"
#define NOT_ADDED "the driver was not added"
#define NIX_STORE "/nix/store/"
enum { MAX_NIX_CACHES = 16 };

static long run_child(struct bytes cache, const struct options *options, struct reply *reply) {
  on_signal(SIGCHLD, SIG_DFL);
  long child = SYS(clone, SIGCHLD);
  if (child == 0) merge_in_sandbox(cache, options, reply);
  long waited = child < 0 ? child : SYS(wait4, child, NULL, 0, NULL);
  return waited < 0 ? waited : 0;
}

static long install(long directory, const char *path, const struct reply *reply) {
  struct bytes merged = slice((struct bytes){reply->cache, sizeof reply->cache}, 0, reply->size);
  struct bytes problem = string_at((struct bytes){reply->problem, sizeof reply->problem}, 0);
  if (merged.size) {
    if (problem.size) leave_reason(path, problem.at, 0);
    return replace_file(directory, CACHE_NAME, merged);
  }
  char storage[2 * sizeof reply->problem];
  struct buffer reason = BUFFER(storage);
  put_text(&reason, NOT_ADDED ": ");
  put(&reason, problem.size ? problem : text("reading the image's files took too long, or failed"));
  leave_reason(path, as_string(&reason), 0);
  return 0;
}

static long map_cache(long directory, struct bytes *cache) {
  long file = open_regular(directory, CACHE_NAME);
  if (file < 0) return file == -ENOENT ? 0 : file;
  long error = map_file(file, MAX_CACHE, cache);
  SYS(close, file);
  return error;
}

static long merge_in(long directory, const char *path, const struct options *options) {
  long shared = SYS(mmap, NULL, sizeof(struct reply), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared < 0) return shared;
  struct reply *reply = (struct reply *)shared;
  struct bytes cache = MISSING;
  long error = map_cache(directory, &cache);
  if (!error) error = run_child(cache, options, reply);
  unmap(cache);
  if (!error) error = install(directory, path, reply);
  SYS(munmap, reply, sizeof *reply);
  return error;
}

/* Merges PREFIX/etc/ld.so.cache. */
static void merge_below(struct bytes prefix, const struct options *options) {
  char storage[PATH_MAX];
  struct buffer buffer = BUFFER(storage);
  put(&buffer, prefix);
  put_text(&buffer, "/etc/");
  long directory = open_directory(written(&buffer), OWN_MOUNT_CREATING);
  put_text(&buffer, CACHE_NAME);
  const char *path = as_string(&buffer);
  long error = directory < 0 ? directory : merge_in(directory, path, options);
  if (error) leave_reason(path, NOT_ADDED, error);
  SYS(close, directory);
}

void merge_system_cache(const struct options *options) {
  merge_below(text(""), options);
}

/* `path` is a copy, so the caller's still ends at the store path. */
static bool has_loader(struct buffer path) {
  put_text(&path, "/lib");
  long directory = open_directory(written(&path), OWN_MOUNT);
  bool found = status_of(directory, NATIVE_LOADER).st_mode != 0;
  SYS(close, directory);
  return found;
}

/* A loader that Nix built reads only the cache in its own store path. Store paths that are mounts are the host's. */
void merge_nix_caches(const struct options *options) {
  struct listing store = {.directory = open_directory(text(NIX_STORE), OWN_MOUNT)};
  size_t count = 0;
  for (const char *name; (name = next_name(&store));) {
    char storage[PATH_MAX];
    struct buffer path = BUFFER(storage);
    put_text(&path, NIX_STORE);
    put_text(&path, name);
    if (!contains(text(name), "-glibc") || !has_loader(path)) continue;
    if (count++ == MAX_NIX_CACHES) {
      leave_reason(NIX_STORE, "has more than 16 builds of glibc, and the others do not get the driver", 0);
      break;
    }
    merge_below(written(&path), options);
  }
  SYS(close, store.directory);
}

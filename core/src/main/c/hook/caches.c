/*
 * Replaces each of the image's library caches with what a sandboxed child makes of it. Neither is parsed here.
 *
 * All three of glibc's formats are read, and the new one is written. Each start drops the entries that the last one
 * added. An image with no cache gets one, and so do up to 16 glibcs in /nix/store. If the cache:
 *
 * - is a link or on a volume, or the root is read-only or full, a copy from memory is mounted over it;
 * - is in a root that is no overlay and lies outside the bundle, it moves to ld.so.cache.own behind a link, and is
 *   covered;
 * - is empty or starts with zeros, it is built again, without glibc-hwcaps variants and the directories that the image
 *   gave ldconfig as arguments;
 * - is damaged, out of order, over 16 MiB or has an unknown section, it is left alone, and the whole driver is linked
 *   into /usr/lib64 and /usr/lib.
 */
#include <asm/signal.h>
#include <linux/mman.h>

#include "hook.h"

#define CACHE_NAME "ld.so.cache"
#define OWN_CACHE_NAME "ld.so.cache.own"
#define NOT_ADDED "the driver was not added"
#define NIX_STORE "/nix/store/"
#define DROP_IN_DIRECTORY "/etc/ld.so.conf.d"
#define DROP_IN_NAME "00-cdi-nvidia.conf"
enum { MAX_NIX_CACHES = 16 };

/* A file of the kernel's is no cache: to read one has effects, and the runtime relies on what it writes to others. */
static struct place locate_cache(const char *path) {
  struct place place = locate(text(path));
  if (!is_kernels(place.directory)) return place;
  SYS(close, place.directory);
  return (struct place){.directory = -EMEDIUMTYPE};
}

/* An absent cache is missing, and an empty one is not. */
static long map_cache(const struct place *place, struct bytes *cache) {
  long pinned = pin_regular(place);
  if (pinned < 0) return pinned == -ENOENT ? 0 : pinned;
  long file = reopen(pinned);
  long error = file < 0 ? file : map_file(file, MAX_CACHE, cache);
  if (!error && !cache->at) *cache = text("");
  SYS(close, file);
  SYS(close, pinned);
  return error;
}

/*
 * A cover changes nothing on disk, but ldconfig cannot replace it. So it comes first only where no ldconfig will run,
 * or where the cache is a link, which ldconfig replaces in its stead. A root that may be shared gets such a link; on
 * an overlay that would cost a copy and an fsync.
 */
static long install(const char *path, struct bytes merged, const struct container *container) {
  long directory = open_directory(slice(text(path), 0, text(path).size - text(CACHE_NAME).size), OWN_MOUNT_CREATING);
  if (container->may_be_shared && !container->read_only) turn_into_link(directory, CACHE_NAME, OWN_CACHE_NAME);
  struct place place = locate_cache(path);
  bool covers_first = container->read_only || S_ISLNK(status_of(directory, CACHE_NAME).st_mode);
  long error = covers_first && !cover_file(&place, merged) ? 0 : replace_file(directory, CACHE_NAME, merged);
  if (error && !covers_first && !cover_file(&place, merged)) error = 0;
  SYS(close, place.directory);
  SYS(close, directory);
  return error;
}

static void explain(const char *path, const struct reply *reply) {
  struct bytes problem = string_at((struct bytes){reply->problem, sizeof reply->problem}, 0);
  char storage[2 * sizeof reply->problem];
  struct buffer reason = BUFFER(storage);
  if (reply->size == 0) put_text(&reason, NOT_ADDED ": ");
  put(&reason, problem.size || reply->size ? problem : text("reading the image's files took too long, or failed"));
  if (reason.size) leave_reason(path, as_string(&reason), 0);
}

struct merge start_merge(const char *prefix, const struct options *options) {
  struct merge merge = {0};
  struct place place = locate_cache(join(BUFFER(merge.path), prefix, "etc/" CACHE_NAME));
  merge.unreadable = map_cache(&place, &merge.cache);
  SYS(close, place.directory);
  merge.child = SYS(mmap, NULL, sizeof *merge.reply, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (merge.child <= 0) return merge;
  merge.reply = (struct reply *)merge.child;
  on_signal(SIGCHLD, SIG_DFL);
  merge.child = SYS(clone, SIGCHLD);
  if (merge.child == 0) merge_in_sandbox(merge.cache, !*prefix, options, merge.reply);
  return merge;
}

bool finish_merge(const struct merge *merge, const struct options *options, const struct container *container,
                  struct verdict *verdict) {
  const struct reply *reply = merge->reply;
  struct bytes merged = MISSING;
  long error = merge->child < 0 ? merge->child : SYS(wait4, merge->child, NULL, 0, NULL);
  if (error > 0) {
    explain(merge->path, reply);
    *verdict = reply->verdict;
    remove_leftovers((struct bytes){reply->leftovers, sizeof reply->leftovers}, options);
    merged = slice((struct bytes){reply->cache, sizeof reply->cache}, 0, reply->size);
    error = merge->unreadable;
  }
  if (!error && merged.size && !same_bytes(merged, merge->cache)) error = install(merge->path, merged, container);
  if (error) leave_reason(merge->path, NOT_ADDED, error);
  unmap(merge->cache);
  if (reply) SYS(munmap, reply, sizeof *reply);
  return !error && merged.size;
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
bool merge_nix_caches(const struct options *options, const struct container *container) {
  struct listing store = {.directory = open_listing(text(NIX_STORE), OWN_MOUNT)};
  if (store.directory < 0) return true;
  size_t count = 0;
  bool merged = true;
  for (const char *name; (name = next_name(&store));) {
    char storage[2 * MAX_NAME];
    struct buffer path = BUFFER(storage);
    put_text(&path, NIX_STORE);
    put_text(&path, name);
    if (!contains(text(name), "-glibc") || !has_loader(path)) continue;
    if (count++ == MAX_NIX_CACHES) {
      leave_reason(NIX_STORE, "has more than 16 builds of glibc, and the others do not get the driver", 0);
      break;
    }
    struct merge merge = start_merge(as_string(&path), options);
    merged &= finish_merge(&merge, options, container, &(struct verdict){0});
  }
  if (store.error) leave_reason(NIX_STORE, "cannot be listed", store.error);
  SYS(close, store.directory);
  return merged && !store.error;
}

/* The file is only lent, since on another host the image's own driver may be the wrong choice. */
void lend_drop_in(const struct options *options, bool uses_compat) {
  static char storage[3 * PATH_MAX];
  struct buffer lines = BUFFER(storage);
  const char *directories[] = {uses_compat ? options->compat : NULL, options->libraries, options->libraries32};
  for (size_t i = 0; i < sizeof directories / sizeof *directories; i++) {
    put_text(&lines, directories[i]);
    if (directories[i]) put_char(&lines, '\n');
  }
  if (!S_ISDIR(status_at(text(DROP_IN_DIRECTORY)).st_mode)) return;
  long error = lend_file(DROP_IN_DIRECTORY, DROP_IN_NAME, OWN_MOUNT, written(&lines));
  if (error) {
    leave_reason(DROP_IN_DIRECTORY "/" DROP_IN_NAME, "ldconfig would drop the driver from the cache", error);
  }
}

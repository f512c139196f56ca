/*
 * Looks, in the sandbox, through the directories that ldconfig would. NVIDIA's hook runs ldconfig at each start, so
 * images rely on it for libraries that they copied in, or that a volume brings. Here no name that a loader already
 * finds changes its file.
 *
 * It passes over a directory with a libc.so.6 that is not the loader's own, and one that user 65534 cannot read. It
 * adds only 64-bit libraries.
 */
#include "hook.h"

#define LIBC "libc.so.6"
/* Pairs, of which a loader has built in the one with its libc; Debian's has the last too. */
#define SYSTEM_DIRECTORIES "/lib/" NATIVE_TRIPLET " /usr/lib/" NATIVE_TRIPLET " /lib64 /usr/lib64 /lib /usr/lib"
/* Where the other loaders of cdigen, and NVIDIA's toolkit on a cloud's host, also leave mount points. */
#define OTHER_DIRECTORIES "/usr/local/nvidia/lib64 /usr/local/nvidia/lib /usr/lib/nvidia-cdi"
enum { TRIPLET = 0, LIB64 = 2, LIB = 4, SYSTEM_COUNT = 6, SLOTS = 1 << 14 };
enum { CACHED = 1, DRIVERS = 2, KINDS = 3 };

static struct {
  struct libraries *all;
  struct buffer *leftovers;
  const struct cache *cache;
  bool lost;
  bool adding;
  long built_in[SYSTEM_COUNT];
  struct stat built_in_status[SYSTEM_COUNT];
  size_t built_in_count;
  struct stat seen[MAX_DIRECTORIES];
  size_t seen_count;
  struct stat settled[SYSTEM_COUNT];
  size_t settled_count;
} scan;

/* A hash table of names, each with its kind in the low bits, since an image has thousands to look up. */
static uint32_t *slot_of(struct bytes name, uint32_t *mark) {
  static uint32_t slots[SLOTS];
  uint64_t hash = 0xcbf29ce484222325;
  for (size_t i = 0; i < name.size; i++) hash = (hash ^ (uint8_t)name.at[i]) * 0x100000001b3;
  size_t index = hash % SLOTS;
  *mark = (uint32_t)(hash >> 32) & ~(uint32_t)KINDS;
  while (slots[index] && (slots[index] & ~(uint32_t)KINDS) != *mark) index = (index + 1) % SLOTS;
  return &slots[index];
}

static void remember(struct bytes name, uint32_t kind) {
  uint32_t mark, *slot = slot_of(name, &mark);
  *slot |= mark | kind;
}

/* Fills the table on first use, which in many images never comes. */
static uint32_t kind_of(struct bytes name) {
  static bool filled;
  if (!filled) {
    filled = true;
    for (size_t i = 0; i < scan.all->count; i++) remember(scan.all->at[i].name, DRIVERS);
    for (size_t i = 0; scan.adding && i < scan.cache->count; i++) {
      struct cache_entry entry = cache_entry(scan.cache, i);
      if (entry.flags == NATIVE_ABI && !entry.passing) remember(entry.name, CACHED);
    }
  }
  uint32_t mark;
  return *slot_of(name, &mark) & KINDS;
}

static bool has(long directory, const char *name) {
  struct stat status;
  return SYS(newfstatat, directory, name, &status, 0) == 0;
}

/* Whether the loader finds this name without a cache, and not in `directory`. */
static bool is_found_elsewhere(const char *name, long directory) {
  for (size_t i = 0; i < scan.built_in_count; i++) {
    if (has(scan.built_in[i], name)) return !same_file(scan.built_in_status[i], status_of(directory, "."));
  }
  return false;
}

/* As in ldconfig, the first directory wins, and in it a link with the name itself, or else the highest version. */
static void offer(struct bytes name, struct bytes file, const char *path, long directory) {
  if (name.size > MAX_NAME || contains(name, "/") || kind_of(name)) return;
  const struct library *held = libraries_find(scan.all, name, NATIVE_ABI);
  if (held && (held->directory != path || same_bytes(held->file, name) || name_order(held->file, file) <= 0)) return;
  name = kept(name);
  if (name.size == 0 || (!scan.lost && is_found_elsewhere(name.at, directory))) return;
  file = has(directory, name.at) ? name : kept(file);
  if (file.size) libraries_add(scan.all, (struct library){name, path, NATIVE_ABI, file, .lasting = scan.lost});
}

static void offer_file(const char *path, long directory, struct bytes file) {
  struct bytes content;
  if (map_regular(directory, file.at, &content)) return;
  struct bytes soname = elf_soname(content, NATIVE_ABI, file);
  if (soname.size) offer(soname, file, path, directory);
  /* The name that the link editor uses. */
  if (starts_with(soname, file.at) && equals(rest(file, file.size - 3), ".so")) offer(file, file, path, directory);
  unmap(content);
}

/* Whether the cache has libz.so.1 for libz.so.1.2.13, which spares opening half of a system's files. */
static bool has_cached_prefix(struct bytes name) {
  for (size_t size = find(name, ".so.") + sizeof ".so."; size < name.size; size++) {
    if (char_at(name, size) == '.' && kind_of(slice(name, 0, size))) return true;
  }
  return false;
}

static void note_if_leftover(const char *path, long directory, const char *name) {
  struct stat status = {0};
  long error = SYS(newfstatat, directory, name, &status, 0);
  if (error ? error != -ENOENT : status.st_size != 0) return;
  put_text(scan.leftovers, path);
  put_char(scan.leftovers, '/');
  put_text(scan.leftovers, name);
  put_char(scan.leftovers, '\0');
}

static bool is_among(struct stat status, const struct stat *all, size_t count) {
  while (count && !same_file(status, all[count - 1])) count--;
  return count;
}

static void scan_entries(const char *path, long directory, bool built_in) {
  struct listing listing = {.directory = SYS(openat, directory, ".", O_RDONLY)};
  /* The parts of a second glibc work only with its own loader. */
  bool adding = scan.adding && (built_in || !has(directory, LIBC));
  for (const char *entry; (entry = next_name(&listing));) {
    struct bytes name = text(entry);
    if (!is_library_name(name)) continue;
    uint32_t kind = kind_of(name);
    if (kind & DRIVERS) note_if_leftover(path, directory, entry);
    if (!kind && adding && !has_cached_prefix(name)) offer_file(path, directory, name);
  }
  SYS(close, listing.directory);
}

static void scan_directory(const char *path) {
  long directory = SYS(openat, AT_FDCWD, path, O_PATH | O_DIRECTORY);
  if (directory < 0) return;
  struct stat self = status_of(directory, ".");
  if (scan.seen_count < MAX_DIRECTORIES && !is_among(self, scan.seen, scan.seen_count)) {
    scan.seen[scan.seen_count++] = self;
    bool built_in = is_among(self, scan.built_in_status, scan.built_in_count);
    /* Only a cache that ldconfig wrote says what is in a settled directory. */
    bool settled = built_in && scan.cache->count && !scan.cache->has_passing &&
                   is_among(self, scan.settled, scan.settled_count);
    if (!settled) scan_entries(path, directory, built_in);
  }
  SYS(close, directory);
}

static void scan_each(struct bytes paths) {
  for (struct bytes path; (path = take_word(&paths)).size;) scan_directory(kept(path).at);
}

/* Returns whether one of them has a libc. */
static bool find_built_in_directories(void) {
  long opened[SYSTEM_COUNT];
  bool has_libc[SYSTEM_COUNT] = {0};
  struct bytes paths = text(SYSTEM_DIRECTORIES);
  for (size_t i = 0; i < SYSTEM_COUNT; i++) {
    opened[i] = SYS(openat, AT_FDCWD, kept(take_word(&paths)).at, O_PATH | O_DIRECTORY);
    has_libc[i / 2 * 2] |= has(opened[i], LIBC);
  }
  size_t own = has_libc[TRIPLET] ? TRIPLET : has_libc[LIB64] ? LIB64 : LIB;
  for (size_t i = 0; i < SYSTEM_COUNT; i++) {
    if (i / 2 * 2 != own && !(own == TRIPLET && i >= LIB)) continue;
    scan.built_in_status[scan.built_in_count] = status_of(opened[i], ".");
    scan.built_in[scan.built_in_count++] = opened[i];
  }
  return has_libc[own];
}

/*
 * To list a system's own directory takes longer than all the rest of the hook, and the loader searches it anyway. So it
 * is passed over if it has not changed since ldconfig ran, and no GPU container has run in it.
 */
void note_settled_directories(void) {
  /* Builds that are meant to be reproducible give every file one time, in 1970 or 1980. */
  enum { YEAR_2000 = 946684800 };
  struct stat cache = status_at(text("/etc/ld.so.cache"));
  struct bytes paths = text(SYSTEM_DIRECTORIES);
  for (struct bytes path; cache.st_mtime >= YEAR_2000 && (path = take_word(&paths)).size;) {
    long directory = open_directory(path, OWN_MOUNT);
    if (directory < 0) continue;
    struct stat status = status_of(directory, ".");
    bool had_gpu = status_of(directory, "libcuda.so.1").st_mode || status_of(directory, "libcuda.so").st_mode;
    if (status.st_mtime <= cache.st_mtime && !had_gpu) scan.settled[scan.settled_count++] = status;
    SYS(close, directory);
  }
}

bool scan_image(const struct cache *cache, bool lost, struct libraries *all, struct buffer *leftovers) {
  bool has_libc = find_built_in_directories();
  scan.all = all;
  scan.leftovers = leftovers;
  scan.lost = lost;
  scan.adding = has_libc && cache->count < SLOTS - 2 * MAX_LIBRARIES;
  scan.cache = cache;
  for_each_listed_directory(scan_directory);
  scan_each(text(SYSTEM_DIRECTORIES));
  scan.adding = false;
  scan_each(text(OTHER_DIRECTORIES));
  return has_libc;
}

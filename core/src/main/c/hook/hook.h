/* The hook's parts. A `long` is a descriptor or zero, or else a negative error number. */
#pragma once

#include "parse/parse.h"
#include "system/system.h"

#if defined(__x86_64__)
#define NATIVE_ABI ABI_X86_64
#define NATIVE_LOADER "ld-linux-x86-64.so.2"
#define NATIVE_SYSTEM_CALLS AUDIT_ARCH_X86_64
#define NATIVE_TRIPLET "x86_64-linux-gnu"
#elif defined(__aarch64__)
#define NATIVE_ABI ABI_AARCH64
#define NATIVE_LOADER "ld-linux-aarch64.so.1"
#define NATIVE_SYSTEM_CALLS AUDIT_ARCH_AARCH64
#define NATIVE_TRIPLET "aarch64-linux-gnu"
#endif

enum { MAX_CACHE = 16 << 20, MAX_LINKS = 4096, MAX_DIRECTORIES = 256, TIME_LIMIT_SECONDS = 10 };

/* options.c */

struct link {
  const char *target;
  const char *path;
};

struct options {
  const char *libraries;
  const char *libraries32;
  const char *compat;
  struct host_versions versions;
  bool required;
  bool limit_gpus;
  bool keep_device_nodes;
  size_t directory_count;
  const char *directories[MAX_DIRECTORIES];
  size_t link_count;
  struct link links[MAX_LINKS];
};

/* Returns the first option that is unknown, incomplete or absent, or NULL. */
const char *read_options(char **arguments, struct options *options);

/* reason.c */

/* Tells the user what was not done, and why. `error` is zero if no system call failed. */
void leave_reason(const char *subject, const char *problem, long error);
/* From now on, reasons also go in a file in this directory. */
void keep_reasons_in(long directory);

/* bundle.c */

struct container {
  long root;
  /* Whether it may be a directory of the user's, as with `podman run --rootfs`, and not an engine's layer. */
  bool may_be_shared;
  /* Both are false if config.json cannot be read. */
  bool read_only;
  bool has_own_run;
  /* If positive, the process that is still reading the state. Until await_container, only `root` is known. */
  long reader;
};

/* Finds the container whose state is on standard input. */
struct container open_container(void);
/* Does the same without waiting for the state, if the working directory is seen to be the container's root. */
struct container open_container_early(const char *libraries);
/* Fills in the rest of a container that was opened early. Returns an error if the state names another root. */
long await_container(struct container *container);

/* root.c */

/* Makes the container's root this process's. */
long enter_root(long root);
/* The container's own /dev, which is in memory and ends with it; an error if it was given the host's. */
long own_dev(void);
bool is_tmpfs(long file);
bool is_overlay(long file);
/* Whether it is in /proc or /sys, of which the runtime masks parts, or makes them read-only, only after the hook. */
bool is_kernels(long file);
/* Makes the container's own layer writable, if the runtime has already made it read-only. */
void unlock_root(void);
/* Takes back unlock_root. Safe in a signal handler. */
long relock_root(void);
/* Opens what a descriptor of the kind O_PATH refers to, for reading. */
long reopen(long file);
/* Keeps later mounts on a mount from reaching the host. False if `file` is not the top of a mount. */
bool isolate(long file);
/* Mounts one open file or directory on another; a new tmpfs if `source` is NEW_TMPFS. */
long mount_over(long source, long target);
enum { NEW_TMPFS = -4096 };
/* Makes a mount read-only, if `file` is its top. Returns whether `file` is now on a read-only one. */
bool lock_mount(long file);
/* Like mount_over, for a source that was found by its path and should be the driver's. The new mount is read-only. */
long mount_driver_over(long source, long target);

/* paths.c: the kernel is given one name at a time, and follows no link. Links are read, and stay inside the root. */

enum walk {
  /* May enter other mounts. Nothing is ever written in a directory opened so. */
  ANY_MOUNT,
  OWN_MOUNT,
  /* Also makes the directories that are missing. */
  OWN_MOUNT_CREATING,
};

/* A name in an open directory. It need not exist. */
struct place {
  long directory;
  char name[MAX_NAME + 1];
};

bool on_same_mount(long directory, long other);
bool on_own_mount(long directory);
/* Opens a directory in another, unless it is a link. Here the own mount is the parent's. */
long open_child(long parent, const char *name, enum walk walk);
/* Opens a directory by its path in the container, as O_PATH. */
long open_directory(struct bytes path, enum walk walk);
/* The same, for next_name. */
long open_listing(struct bytes path, enum walk walk);
/* Finds where a path and its links end, on any mount. */
struct place locate(struct bytes path);
/* Describes what a path leads to. Its mode is zero if that is nothing. */
struct stat status_at(struct bytes path);
/* Takes hold of a regular file without opening it, since just to open a device or a pipe has effects. */
long pin_regular(const struct place *place);
/* Returns DIRECTORY/NAME, in `out`. */
const char *join(struct buffer out, const char *directory, const char *name);

/* files.c: all that the hook writes, besides links and directories. */

/* Gives a name new content, all at once or not at all. */
long replace_file(long directory, const char *name, struct bytes content);
/* Moves a regular file to `other` and leaves a link to it, such that the name always leads to its content. */
long turn_into_link(long directory, const char *name, const char *other);
/* Hides a regular file behind one with this content, in this container alone. */
long cover_file(const struct place *place, struct bytes content);
/* Hides a regular file behind the one at `source`, unless it is that one or a mount. */
long cover_with(const char *path, const char *source);
/* Gives a file content that ends with the container. The layer keeps an empty file. */
long lend_file(const char *directory, const char *name, enum walk walk, struct bytes content);
/* Removes the file that is being written, if any. Safe in a signal handler. */
void discard_draft(void);

/* sandbox.c */

/* Some descriptors lead out of the root: the hook's own, and any that the runtime leaked. */
void close_everything(void);
long drop_privileges(void);
/* After this, any system call but those that read files or end the process kills it. */
long forbid_system_calls(void);

/* merge_child.c, and its parts conf.c and scan.c */

/* What the child found out. The flags are bytes, since not every byte is a valid bool. */
struct verdict {
  uint8_t driver_is_whole;
  uint8_t uses_compat;
  uint8_t has_system_libc;
};

/* In memory that the child shares with the hook, which trusts none of it. */
struct reply {
  /* Zero unless there is a cache. */
  size_t size;
  struct verdict verdict;
  char problem[128];
  /* Paths, each with its NUL. */
  char leftovers[1 << 18];
  char cache[MAX_CACHE];
};

/* Turns this process into the sandbox, merges, and ends it. Only the `system` cache gets more than the driver. */
_Noreturn void merge_in_sandbox(struct bytes cache, bool system, const struct options *options, struct reply *reply);
/* Returns a lasting copy, with a NUL after it; an empty one if there is no room. */
struct bytes kept(struct bytes name);
/* Maps a regular file, following links as a program would. */
long map_regular(long directory, const char *name, struct bytes *content);
/* Calls `visit` with each directory that /etc/ld.so.conf lists, in order. The path lasts. */
void for_each_listed_directory(void (*visit)(const char *path));
/* Prepares for scan_image. The hook itself calls this, before it changes any directory. */
void note_settled_directories(void);
/*
 * Adds to `all`, which has the driver, what ldconfig would find and the cache lacks, and lists the leftovers that could
 * hide the driver. `lost` says that the image had a cache, which is now unreadable. False if the image has no glibc.
 */
bool scan_image(const struct cache *cache, bool lost, struct libraries *all, struct buffer *leftovers);

/* caches.c, links.c, tree.c and gpus.c: the jobs. Each leaves its own reasons. */

/* A merge that a child is working on. */
struct merge {
  char path[2 * MAX_NAME];
  struct bytes cache;
  long unreadable;
  struct reply *reply;
  long child;
};

/* Starts on PREFIX/etc/ld.so.cache, which is the system's if the prefix is empty. */
struct merge start_merge(const char *prefix, const struct options *options);
/* Both return whether each cache now has the driver. */
bool finish_merge(const struct merge *merge, const struct options *options, const struct container *container,
                  struct verdict *verdict);
bool merge_nix_caches(const struct options *options, const struct container *container);
/* Keeps the driver in a cache that the container's own ldconfig writes later. */
void lend_drop_in(const struct options *options, bool uses_compat);
/* Makes a link, in place of a leftover but of nothing else. `directory` is the parent of `path`. */
long place_link(long directory, const char *path, const char *target, const struct options *options);
/* Takes paths, each with its NUL, and removes those that are leftovers with a name of the driver's. */
void remove_leftovers(struct bytes paths, const struct options *options);
void make_links(const struct options *options, bool uses_compat);
/* Links all of the driver's names where every loader looks, and returns whether it could. */
bool link_whole_driver(const struct options *options, bool uses_compat);
void show_files(const struct options *options);
void show_driver_to_nix(const struct options *options, bool has_own_run);
void limit_gpus(void);
/* Opens the host's, so it comes before enter_root. */
long open_driver_settings(void);
void keep_device_nodes(long settings);

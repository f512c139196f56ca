/* The hook's parts. A `long` is a descriptor or zero, or else a negative error number. */
#pragma once

#include "parse/parse.h"
#include "system/system.h"

#if defined(__x86_64__)
#define NATIVE_ABI ABI_X86_64
#define NATIVE_LOADER "ld-linux-x86-64.so.2"
#define NATIVE_SYSTEM_CALLS AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define NATIVE_ABI ABI_AARCH64
#define NATIVE_LOADER "ld-linux-aarch64.so.1"
#define NATIVE_SYSTEM_CALLS AUDIT_ARCH_AARCH64
#endif

enum { MAX_CACHE = 16 << 20, MAX_LINKS = 4096, TIME_LIMIT_SECONDS = 10 };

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
  bool limit_gpus;
  bool keep_device_nodes;
  size_t link_count;
  struct link links[MAX_LINKS];
};

/* Returns the option that is unknown, incomplete or absent, or NULL. */
const char *read_options(char **arguments, struct options *options);

/* reason.c */

/* Tells the user what was not done, and why. `error` is zero if no system call failed. */
void leave_reason(const char *subject, const char *problem, long error);
/* From now on, reasons also go in a file in this directory. */
void keep_reasons_in(long directory);

/* bundle.c */

/* Opens the root of the container whose state is on standard input. */
long open_container_root(void);

/* root.c */

/* Makes the container's root this process's. */
long enter_root(long root);
/* The container's own /dev, which is in memory and ends with it; an error if it was given the host's. */
long scratch_directory(void);
/* Lets this process alone write to an overlay that the runtime has already made read-only. */
void regain_write_access(void);
/* Opens what a descriptor of the kind O_PATH refers to, for reading. */
long reopen(long file);
/* Mounts one open file on another, in the container alone. `mount` is `target`, or a mount that it lies below. */
long mount_over(long source, long target, long mount);

/* files.c: all that the hook does to the image's files with privileges. No function follows a link. */

enum { NO_MOUNT = -1 };

enum walk {
  /* May enter other mounts. Nothing is ever written in a directory opened so. */
  ANY_MOUNT,
  OWN_MOUNT,
  /* Also makes the directories that are missing. */
  OWN_MOUNT_CREATING,
};

bool on_same_mount(long directory, long other);
/* Opens a directory by its path in the container. */
long open_directory(struct bytes path, enum walk walk);
/* Opens a regular file, and nothing else, for reading. */
long open_regular(long directory, const char *name);
/* Gives a name new content, all at once or not at all. */
long replace_file(long directory, const char *name, struct bytes content);
/* Hides a regular file behind one with this content. `mount` is as for mount_over, or NO_MOUNT on the root's own. */
long cover_file(long directory, const char *name, struct bytes content, long mount);
/* Removes the file that is being written, if any. Safe in a signal handler. */
void discard_draft(void);

/* sandbox.c */

/* Some descriptors lead out of the root: the hook's own, and any that the runtime leaked. */
void close_everything(void);
long drop_privileges(void);
/* After this, any system call but the one that ends the process kills it. */
long forbid_system_calls(void);

/* merge_child.c */

/* In memory that the child shares with the hook, which trusts none of it. */
struct reply {
  /* Zero unless there is a cache. */
  size_t size;
  char problem[128];
  char cache[MAX_CACHE];
};

/* Turns this process into the sandbox, merges, and ends it. */
_Noreturn void merge_in_sandbox(struct bytes cache, const struct options *options, struct reply *reply);

/* caches.c, links.c and gpus.c: the jobs. Each leaves its own reasons. */

void merge_system_cache(const struct options *options);
void merge_nix_caches(const struct options *options);
void make_links(const struct options *options);
void limit_gpus(void);
/* Opens the host's, so it comes before enter_root. */
long open_driver_settings(void);
void keep_device_nodes(long settings);

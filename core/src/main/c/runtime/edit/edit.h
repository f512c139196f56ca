/* From a config to the edited config. These files make no system call, so they run in the fuzzer too. */
#pragma once

#include "parse/parse.h"

enum { MAX_NAMES = 4096, MAX_ITEMS = 65536, MAX_EDITS = 8192 };

/* Loops over a JSON array's elements, or an object's members. Any other value has none. */
#define FOR_ELEMENTS(element, array) \
  for (struct bytes element##_left = (array), element; (element = json_take_element(&element##_left)).at;)
#define FOR_MEMBERS(key, value, object) \
  for (struct bytes key##_left = (object), key, value; (value = json_take_member(&key##_left, &key)).at;)

/* What the program was installed with. Lists are JSON arrays of strings. */
struct settings {
  struct bytes runtimes;
  struct bytes table;
  struct bytes plugin_directories;
  struct bytes variables;
  bool serve_pods, trust_pods;
};

/* The name by which the program was called, as far as it decides which requests count. */
enum role { AS_RUNC, AS_NVIDIA_RUNTIME, AS_LEGACY_RUNTIME, AS_HOOK, AS_CLI };

/* host.c and log.c, or the fuzzer: all that these files need from outside. */

struct host_node {
  /* 'c', 'b' or 'p'; zero if the path is missing or anything else, such as a link. */
  char type;
  uint64_t major, minor, mode;
};

struct host_node host_node(struct bytes path);
/* A file's content; missing if it does not exist, and empty if it cannot be read or is over the limit. */
struct bytes host_file(struct bytes path);
bool is_same_file(struct bytes path, struct bytes other);
/* Whether a file exists, and is no copy of this program. */
bool is_foreign_program(struct bytes path);
/* Each message is its three parts in a row. `refuse` stops the container's start. */
_Noreturn void refuse(const char *before, struct bytes subject, const char *after);
/* While this is on, `refuse` only warns, and the container starts as if it had asked for nothing. */
void make_request_optional(bool is_optional);
/* Only `warn` also writes to standard error, which becomes the container's log. */
void warn(const char *before, struct bytes subject, const char *after);
void note(const char *before, struct bytes subject, const char *after);

/* values.c: JSON as Go reads it, and new values. Nothing is ever freed. */

void use_memory(char *memory, size_t size);
/* Refuses if anything that was read so far had two meanings, or if the memory ran out. */
void require_sound_values(void);
/* A string's characters; missing for any other value. */
struct bytes plain(struct bytes value);
/* A whole number; -1 for any other value. */
int64_t integer(struct bytes value);
/* Stores a member's value in `field` if Go would, which ignores case and escapes in the key. */
void read_field(struct bytes key, struct bytes value, const char *name, struct bytes *field);
/* A field of what Go reads as a struct, and an entry of what it reads as a map, whose keys are exact. */
struct bytes field(struct bytes object, const char *name);
struct bytes entry(struct bytes map, struct bytes key);
bool has_string(struct bytes array, const char *string);
/* Copies of an object, which may be missing or null, with one member set. Every other byte stays. */
struct bytes with_field(struct bytes object, const char *name, struct bytes value);
struct bytes with_entry(struct bytes map, struct bytes quoted_key, struct bytes value);
/* Starts a new value, which ends where the next one starts. */
struct buffer *begin_value(void);
struct bytes end_value(void);
struct bytes joined(struct bytes first, const char *middle, struct bytes last);
/* Removes the text up to a separator from the front of `all`, with the separator, and returns it. */
struct bytes take_until(struct bytes *all, const char *separator);
/* What follows a prefix; missing if `all` starts otherwise. */
struct bytes after_prefix(struct bytes all, const char *prefix);
struct bytes base_name(struct bytes path);

/* list.c: the one JSON array that is being edited. */

struct item {
  struct bytes value;
  /* What makes two items rivals, such as a mount's destination. */
  struct bytes key;
  /* The array is written in rising rank, and otherwise in its order. */
  size_t rank;
};

struct list {
  size_t count;
  struct item at[MAX_ITEMS];
};

/* Empties the list. `array` is what it will replace, which must be an array, null or missing. */
struct list *begin_list(struct bytes array);
void append(struct list *list, struct item item);
/* Also removes the first earlier item with the same key. */
void append_replacing(struct list *list, struct item item);
struct bytes end_list(const struct list *list);

/* config.c */

enum { STAGES = 6 };

/* The parts of config.json, each of which may be missing. */
struct config {
  struct bytes all, process, mounts, annotations, hooks, linux_part;
};

/* False if the text is no JSON object within the limits. */
bool read_config(struct bytes file, struct config *config);
/* The last value of one of the container's variables; missing if it is not set. */
struct bytes variable(const struct config *config, struct bytes name);
const char *stage_name(size_t stage);

/* names.c */

/* Keys of the table, in the order in which they were asked for. */
struct names {
  size_t count;
  struct bytes at[MAX_NAMES];
};

void add_name(struct names *names, struct bytes name);
/* Adds each part of a list with commas, without the spaces around it. */
void add_names(struct names *names, struct bytes list);
bool has_name(const struct names *names, const char *name);

/* markers.c: the hooks by which engines ask for GPUs. */

struct markers {
  /* One was removed from the config. */
  bool found;
  /* One is NVIDIA's real program, and is left to do its work. */
  bool foreign;
};

bool is_hook_name(struct bytes name);
/* Removes them from `config->hooks`, and adds the devices that their arguments name. */
struct markers take_markers(struct config *config, enum role role, struct names *names);

/* pod.c */

struct pod {
  bool is_pod, is_sandbox;
  /* Both are missing unless they are known for sure. */
  struct bytes uid, container;
};

struct pod identify_pod(const struct config *config);
bool is_node_agent(const struct config *config, const struct settings *settings);

/* checkpoint.c */

struct allocation {
  struct names gpus;
  /* The device plugins' answers to the kubelet, as protocol buffers. */
  struct bytes responses;
  /* The path of a checkpoint that could not be read, if any. */
  struct bytes damaged;
};

void read_allocation(struct pod pod, const struct settings *settings, struct allocation *allocation);
bool plugin_set_variable(const struct allocation *allocation, const char *name, struct bytes value);

/* request.c */

struct request {
  /* The start fails without one of these. */
  struct names devices;
  /* These are left out where the host has none. */
  struct names modes;
  bool removed_markers;
  /* The container starts without a GPU if the request cannot be met. */
  bool is_optional;
};

/* Decides what a container gets, and removes the markers from its config. */
void decide(struct config *config, enum role role, const struct settings *settings, struct request *request);

/* table.c */

/* The hooks of a stage are at HOOKS + stage. */
enum part { ENV, NODES, MOUNTS, GIDS, NET_DEVICES, INTEL_RDT, HOOKS, PARTS = HOOKS + STAGES };

/* A spec's or a device's edits. Any part may be missing. */
struct edit {
  size_t position;
  struct bytes parts[PARTS];
};

/* In the order in which they apply. */
struct edits {
  size_t count;
  struct edit at[MAX_EDITS];
};

void look_up(const struct request *request, struct bytes table_path, struct edits *edits);

/* nodes.c */

/* An entry of linux.devices, and its rule for linux.resources.devices, which a pipe lacks. */
struct device {
  struct bytes entry, rule;
};

/* Completes one of the table's nodes from the host's own. `user` is the config's process.user. */
struct device complete_node(struct bytes node, struct bytes user);

/* splice.c */

/* Returns the new text of config.json; missing if it needs no change. */
struct bytes edit_config(struct bytes file, enum role role, const struct settings *settings);

/* Finds devices' edits in the table that RuntimeTable.java writes and describes. */
#include "edit.h"

#define WRITE_IT_AGAIN "; run 'sudo cdi setup' to write it again"
enum { TABLE_VERSION = 1 };

struct table {
  struct bytes path, version, names, other_gpus, edits;
};

struct objects {
  size_t count;
  struct bytes at[MAX_EDITS];
};

static struct table read_table(struct bytes path) {
  struct table table = {.path = path};
  struct bytes file = host_file(path);
  if (!file.at) refuse("this container asks for a GPU, but ", path, " is missing" WRITE_IT_AGAIN);
  if (!json_is_object(file)) refuse("this container asks for a GPU, but ", path, " is damaged or unreadable" WRITE_IT_AGAIN);
  FOR_MEMBERS(key, value, file) {
    read_field(key, value, "version", &table.version);
    read_field(key, value, "names", &table.names);
    read_field(key, value, "otherGpus", &table.other_gpus);
    read_field(key, value, "edits", &table.edits);
  }
  if (integer(table.version) != TABLE_VERSION) refuse("", path, " is not a table of version 1" WRITE_IT_AGAIN);
  return table;
}

/* NVIDIA's legacy hook takes the start of a UUID for the whole. Here it must be the start of only one. */
static struct bytes by_short_uuid(const struct table *table, struct bytes name) {
  struct bytes found = MISSING;
  if (!after_prefix(name, "GPU-").size) return MISSING;
  FOR_MEMBERS(key, value, table->names) {
    if (!same_bytes(slice(plain(key), 0, name.size), name)) continue;
    if (found.at) return MISSING;
    found = value;
  }
  return found;
}

/* Returns the positions of a device's edits; missing if there is no such device. */
static struct bytes positions_of(const struct table *table, struct bytes name) {
  struct bytes generated = after_prefix(name, "runtime.nvidia.com/gpu=");
  if (generated.at) name = generated;
  struct bytes found = entry(table->names, name);
  if (!found.at) found = by_short_uuid(table, name);
  return found.at || contains(name, "=") ? found : table->other_gpus;
}

static struct edit read_edit(size_t position, struct bytes object) {
  struct edit edit = {.position = position};
  FOR_MEMBERS(key, value, object) {
    read_field(key, value, "env", &edit.parts[ENV]);
    read_field(key, value, "nodes", &edit.parts[NODES]);
    read_field(key, value, "mounts", &edit.parts[MOUNTS]);
    read_field(key, value, "additionalGids", &edit.parts[GIDS]);
    read_field(key, value, "netDevices", &edit.parts[NET_DEVICES]);
    read_field(key, value, "intelRdt", &edit.parts[INTEL_RDT]);
    for (size_t stage = 0; stage < STAGES; stage++) read_field(key, value, stage_name(stage), &edit.parts[HOOKS + stage]);
  }
  return edit;
}

static void add_edits(const struct table *table, const struct objects *all, struct bytes positions, struct edits *edits) {
  if (!starts_with(positions, "[")) refuse("", table->path, " is damaged" WRITE_IT_AGAIN);
  FOR_ELEMENTS(position, positions) {
    size_t index = (size_t)integer(position), i = 0;
    if (index >= all->count) refuse("", table->path, " is damaged" WRITE_IT_AGAIN);
    while (i < edits->count && edits->at[i].position != index) i++;
    if (i == edits->count) edits->at[edits->count++] = read_edit(index, all->at[index]);
  }
}

void look_up(const struct request *request, struct bytes table_path, struct edits *edits) {
  static struct objects all;
  all.count = edits->count = 0;
  if (!request->devices.count) return;
  struct table table = read_table(table_path);
  FOR_ELEMENTS(each, table.edits) {
    if (all.count == MAX_EDITS) refuse("", table_path, " has over 8192 devices; remove the specs that are not used");
    all.at[all.count++] = each;
  }
  for (size_t i = 0; i < request->devices.count; i++) {
    struct bytes name = request->devices.at[i], positions = positions_of(&table, name);
    if (!positions.at) {
      refuse("unknown device '", name, "'; use one that 'cdi list' shows, or run 'sudo cdi setup' if it is new");
    }
    add_edits(&table, &all, positions, edits);
  }
  for (size_t i = 0; i < request->modes.count; i++) {
    struct bytes name = request->modes.at[i], positions = entry(table.names, name);
    if (positions.at) {
      add_edits(&table, &all, positions, edits);
    } else {
      note("", name, " is left out, because this host has no such device");
    }
  }
}

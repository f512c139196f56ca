/* Adds the table's edits to a config. The result must equal that of Injection.java, which the tests check. */
#include "edit.h"

/* Loops over the elements of one list of each of the edits. */
#define FOR_ADDED(element, edits, part) \
  for (size_t element##_of = 0; element##_of < (edits)->count; element##_of++) \
  FOR_ELEMENTS(element, (edits)->at[element##_of].parts[part])

static bool adds(const struct edits *edits, size_t part) {
  for (size_t i = 0; i < edits->count; i++) {
    if (edits->at[i].parts[part].at) return true;
  }
  return false;
}

static struct list *list_of(struct bytes array) {
  struct list *list = begin_list(array);
  FOR_ELEMENTS(value, array) append(list, (struct item){.value = value});
  return list;
}

static struct item variable_item(struct bytes value) {
  struct bytes assignment = plain(value);
  return (struct item){.value = value, .key = take_until(&assignment, "=")};
}

static void set_variables(struct config *config, const struct edits *edits) {
  struct bytes old = field(config->process, "env");
  struct list *list = begin_list(old);
  FOR_ELEMENTS(value, old) append(list, variable_item(value));
  FOR_ADDED(value, edits, ENV) {
    struct item item = variable_item(value);
    size_t last = list->count;
    while (last > 0 && !same_bytes(list->at[last - 1].key, item.key)) last--;
    if (last) {
      list->at[last - 1] = item;
    } else {
      append(list, item);
    }
  }
  config->process = with_field(config->process, "env", end_list(list));
}

static struct item device_item(struct bytes value) {
  return (struct item){.value = value, .key = plain(field(value, "path"))};
}

/* The rules go where the engine's own are, so the runtime tells systemd of them, and a reload or an update keeps them. */
static void add_nodes(struct config *config, const struct edits *edits) {
  static struct bytes rules[MAX_ITEMS];
  size_t rule_count = 0;
  struct bytes user = field(config->process, "user"), old = field(config->linux_part, "devices");
  struct list *list = begin_list(old);
  FOR_ELEMENTS(value, old) append(list, device_item(value));
  FOR_ADDED(node, edits, NODES) {
    struct device device = complete_node(node, user);
    append_replacing(list, device_item(device.entry));
    if (device.rule.at) rules[rule_count++] = device.rule;
  }
  config->linux_part = with_field(config->linux_part, "devices", end_list(list));
  if (!rule_count) return;

  struct bytes resources = field(config->linux_part, "resources");
  list = list_of(field(resources, "devices"));
  for (size_t i = 0; i < rule_count; i++) append(list, (struct item){.value = rules[i]});
  config->linux_part = with_field(config->linux_part, "resources", with_field(resources, "devices", end_list(list)));
}

/* Counts the slashes of the cleaned path. */
static size_t depth(struct bytes path) {
  size_t names = 0;
  for (struct bytes left = path; left.size;) {
    struct bytes name = take_until(&left, "/");
    if (equals(name, "..")) {
      if (names) names--;
    } else if (name.size && !equals(name, ".")) {
      names++;
    }
  }
  return (names ? names : 1) - (starts_with(path, "/") ? 0 : 1);
}

/* A parent that was mounted later would hide what is below it. */
static struct item mount_item(struct bytes value) {
  struct bytes destination = plain(field(value, "destination"));
  return (struct item){.value = value, .key = destination, .rank = depth(destination)};
}

static void add_mounts(struct config *config, const struct edits *edits) {
  struct list *list = begin_list(config->mounts);
  FOR_ELEMENTS(value, config->mounts) append(list, mount_item(value));
  FOR_ADDED(value, edits, MOUNTS) append_replacing(list, mount_item(value));
  config->mounts = end_list(list);
}

/* The real runtime would fail on a missing one, when it is too late to leave the GPU out. */
static void require_mount_sources(const struct edits *edits) {
  FOR_ADDED(mount, edits, MOUNTS) {
    struct bytes source = plain(field(mount, "source"));
    bool exists = is_same_file(source, source);
    if (starts_with(source, "/") && !exists) refuse("", source, " is missing; run 'sudo cdi refresh'");
  }
}

static bool same_strings(struct bytes a, struct bytes b) {
  FOR_ELEMENTS(element, a) {
    struct bytes other = json_take_element(&b);
    if (!other.at || !same_bytes(plain(element), plain(other))) return false;
  }
  return !json_take_element(&b).at;
}

static bool has_hook(struct bytes hooks, struct bytes hook) {
  FOR_ELEMENTS(other, hooks) {
    if (same_bytes(plain(field(other, "path")), plain(field(hook, "path"))) &&
        same_strings(field(other, "args"), field(hook, "args"))) {
      return true;
    }
  }
  return false;
}

/* The engine may have applied the same spec. Every other edit replaces its twin, but a hook would run twice. */
static void add_hooks(struct config *config, const struct edits *edits, size_t stage) {
  struct bytes old = field(config->hooks, stage_name(stage));
  struct list *list = list_of(old);
  FOR_ADDED(hook, edits, HOOKS + stage) {
    if (!has_hook(old, hook)) append(list, (struct item){.value = hook});
  }
  config->hooks = with_field(config->hooks, stage_name(stage), end_list(list));
}

static void add_groups(struct config *config, const struct edits *edits) {
  struct bytes user = field(config->process, "user");
  struct list *list = list_of(field(user, "additionalGids"));
  FOR_ADDED(gid, edits, GIDS) {
    size_t i = 0;
    while (i < list->count && integer(list->at[i].value) != integer(gid)) i++;
    if (i == list->count) append(list, (struct item){.value = gid});
  }
  config->process = with_field(config->process, "user", with_field(user, "additionalGids", end_list(list)));
}

static void set_linux_members(struct config *config, const struct edit *edit) {
  FOR_MEMBERS(interface, device, edit->parts[NET_DEVICES]) {
    struct bytes devices = with_entry(field(config->linux_part, "netDevices"), interface, device);
    config->linux_part = with_field(config->linux_part, "netDevices", devices);
  }
  struct bytes rdt = edit->parts[INTEL_RDT];
  if (rdt.at) config->linux_part = with_field(config->linux_part, "intelRdt", rdt);
}

static void apply(struct config *config, const struct edits *edits) {
  if (adds(edits, ENV)) set_variables(config, edits);
  if (adds(edits, NODES)) add_nodes(config, edits);
  if (adds(edits, MOUNTS)) add_mounts(config, edits);
  if (adds(edits, GIDS)) add_groups(config, edits);
  for (size_t stage = 0; stage < STAGES; stage++) {
    if (adds(edits, HOOKS + stage)) add_hooks(config, edits, stage);
  }
  for (size_t i = 0; i < edits->count; i++) set_linux_members(config, &edits->at[i]);
}

static struct bytes with_part(struct bytes all, const char *name, struct bytes before, struct bytes after) {
  return before.at == after.at ? all : with_field(all, name, after);
}

struct bytes edit_config(struct bytes file, enum role role, const struct settings *settings) {
  static struct request request;
  static struct edits edits;
  struct config before;
  if (!read_config(file, &before)) {
    /* The real runtime may still read it. A marker speaks for itself when it runs, but the variable would be lost. */
    if (role == AS_RUNC || !contains(file, "NVIDIA_VISIBLE_DEVICES")) return MISSING;
    refuse("the container's config is not JSON, or is nested over 64 deep", MISSING, "");
  }
  struct config after = before;
  decide(&after, role, settings, &request);
  if (!request.devices.count && !request.removed_markers) return MISSING;
  make_request_optional(request.is_optional);
  look_up(&request, settings->table, &edits);
  if (request.is_optional) require_mount_sources(&edits);
  apply(&after, &edits);

  struct bytes all = with_part(before.all, "hooks", before.hooks, after.hooks);
  all = with_part(all, "process", before.process, after.process);
  all = with_part(all, "linux", before.linux_part, after.linux_part);
  all = with_part(all, "mounts", before.mounts, after.mounts);
  require_sound_values();
  return all;
}

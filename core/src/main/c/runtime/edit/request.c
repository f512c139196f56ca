/*
 * Who gets which devices. The ways of asking, and their order, are those of NVIDIA's toolkit 1.20.0
 * (internal/config/image/cuda_image.go). docs/kubernetes.md has the rules for pods.
 *
 * The first that names a device wins: --device in the hook of ctr or nerdctl, annotations, mounts of /dev/null, and the
 * last NVIDIA_VISIBLE_DEVICES. A pod's sandbox gets nothing.
 */
#include "edit.h"

#define IMEX_CHANNEL "nvidia.com/imex-channel="

static void keep_only(struct names *names, struct bytes name) {
  names->count = 0;
  add_name(names, name);
}

static void read_variable(const struct config *config, const struct settings *settings, struct names *names) {
  bool is_set = false;
  FOR_ELEMENTS(name, settings->variables) {
    struct bytes value = variable(config, plain(name));
    if (value.at) is_set = true;
    add_names(names, value);
  }
  if (is_set) return;
  struct bytes value = variable(config, text("NVIDIA_VISIBLE_DEVICES"));
  bool is_legacy_image =
      !value.at && variable(config, text("CUDA_VERSION")).size && !variable(config, text("NVIDIA_REQUIRE_CUDA")).size;
  add_names(names, is_legacy_image ? text("all") : value);
}

/* Any `void` cancels a list, and otherwise the first `all` or `none` stands for the whole of it. */
static void apply_keywords(struct names *names) {
  if (has_name(names, "void")) names->count = 0;
  for (size_t i = 0; i < names->count; i++) {
    if (equals(names->at[i], "all") || equals(names->at[i], "none")) keep_only(names, names->at[i]);
  }
}

/* A spec sets the variable to `void`, so that value shows that the engine has applied the annotations itself. */
static void read_annotations(const struct config *config, struct names *names) {
  FOR_MEMBERS(key, value, config->annotations) {
    if (starts_with(plain(key), "cdi.k8s.io/")) add_names(names, plain(value));
  }
  if (names->count && equals(variable(config, text("NVIDIA_VISIBLE_DEVICES")), "void")) names->count = 0;
}

/* What a mount of /dev/null asks for: ID, cdi/VENDOR/CLASS/NAME or imex/N. It is missing for any other mount. */
static struct bytes mount_request(struct bytes mount) {
  if (!equals(plain(field(mount, "source")), "/dev/null")) return MISSING;
  struct bytes path = after_prefix(plain(field(mount, "destination")), "/var/run/nvidia-container-devices/");
  while (char_at(path, path.size - 1) == '/') path.size--;
  return path;
}

static void read_mounts(const struct config *config, struct names *names) {
  FOR_ELEMENTS(mount, config->mounts) {
    struct bytes path = mount_request(mount), name = after_prefix(path, "cdi/");
    if (name.at && !contains(name, "=")) {
      struct bytes device = base_name(name);
      name = joined(slice(name, 0, name.size - device.size - 1), "=", device);
    }
    if (!starts_with(path, "imex/")) add_name(names, name.at ? name : path);
  }
}

/* A variable's value, if it counts. `limit` is NULL for a container that gets what it names. */
static struct bytes granted(const struct config *config, const char *name, const struct allocation *limit) {
  struct bytes value = variable(config, text(name));
  if (!value.size || !limit || plugin_set_variable(limit, name, value)) return value;
  if (!equals(value, "disabled")) warn("", text(name), " is ignored, because the device plugin did not set it");
  return MISSING;
}

static void add_mode(struct request *request, struct bytes value, const char *device) {
  if (equals(value, "enabled")) add_name(&request->modes, text(device));
}

static void add_channel(struct request *request, struct bytes id) {
  struct bytes number = starts_with(id, "channel") ? after_prefix(id, "channel") : id;
  if (number.size) add_name(&request->devices, joined(MISSING, IMEX_CHANNEL, number));
}

/* GDS and GDRCopy only serve the GPUs that a container has. The rest reach other machines or others' GPUs. */
static void read_modes(const struct config *config, const struct allocation *limit, struct request *request) {
  add_mode(request, granted(config, "NVIDIA_GDS", NULL), "nvidia.com/gds=all");
  add_mode(request, granted(config, "NVIDIA_MOFED", limit), "nvidia.com/mofed=all");
  add_mode(request, granted(config, "NVIDIA_GDRCOPY", NULL), "nvidia.com/gdrcopy=all");
  add_mode(request, granted(config, "NVIDIA_NVSWITCH", limit), "nvidia.com/nvswitch=all");
}

static void read_channels(const struct config *config, const struct allocation *limit, struct request *request) {
  static struct names channels;
  channels.count = 0;
  add_names(&channels, granted(config, "NVIDIA_IMEX_CHANNELS", limit));
  apply_keywords(&channels);
  /* NVIDIA's runtime gives no channel for `all`. */
  if (has_name(&channels, "all") || has_name(&channels, "none")) return;
  for (size_t i = 0; i < channels.count; i++) add_channel(request, channels.at[i]);
}

/* Replaces what a pod's container names by what the kubelet allocated to it. */
static void keep_to_allocation(const struct allocation *allocation, struct names *names) {
  if (allocation->gpus.count) {
    if (has_name(names, "none")) return;
    names->count = 0;
    for (size_t i = 0; i < allocation->gpus.count; i++) add_name(names, allocation->gpus.at[i]);
    return;
  }
  /* An image says `all`. Other names come from a device plugin, so this container probably has an allocation. */
  if (allocation->damaged.at && !has_name(names, "all") && !has_name(names, "none")) {
    refuse("cannot tell which GPUs this pod has: ", allocation->damaged, " is damaged; restart the kubelet");
  }
  if (!has_name(names, "none")) {
    warn("this container asks for ", names->at[0],
         ", but gets no GPU because the kubelet allocated none to it; add nvidia.com/gpu to its resources.limits");
  }
  names->count = 0;
}

void decide(struct config *config, enum role role, const struct settings *settings, struct request *request) {
  static struct allocation allocation;
  struct names *names = &request->devices;
  names->count = request->modes.count = 0;
  struct markers markers = take_markers(config, role, names);
  request->removed_markers = markers.found;
  request->is_optional = false;
  if (markers.foreign && !markers.found) return;
  bool reads_variables = role != AS_RUNC || markers.found || (settings->serve_pods && identify_pod(config).is_pod);

  if (!names->count && role == AS_NVIDIA_RUNTIME) read_annotations(config, names);
  bool by_mounts = !names->count;
  if (by_mounts) read_mounts(config, names);
  by_mounts = by_mounts && names->count;
  if (!names->count && reads_variables) read_variable(config, settings, names);
  if (!by_mounts) apply_keywords(names);
  if (!names->count) return;

  struct pod pod = identify_pod(config);
  const struct allocation *limit = NULL;
  if (pod.is_sandbox) {
    names->count = 0;
  } else if (pod.is_pod && !settings->trust_pods) {
    read_allocation(pod, settings, &allocation);
    if (allocation.gpus.count || !is_node_agent(config, settings)) limit = &allocation;
    /* Only a device plugin or a hostPath volume can mount /dev/null. */
    if (limit && !by_mounts) keep_to_allocation(limit, names);
  }
  if (!names->count) return;

  /* Such an agent would start on a host without cdigen, and may be what repairs the driver. */
  request->is_optional = role == AS_RUNC && !markers.found && !by_mounts && !limit && is_node_agent(config, settings);

  size_t gpus = names->count;
  FOR_ELEMENTS(mount, config->mounts) add_channel(request, after_prefix(mount_request(mount), "imex/"));
  if (!reads_variables) return;
  if (names->count == gpus) read_channels(config, limit, request);
  read_modes(config, limit, request);
}

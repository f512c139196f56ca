/*
 * What the kubelet allocated to a container, from its checkpoint (pkg/kubelet/cm/devicemanager/checkpoint).
 *
 * An entry is found by the pod's UID and the container's name, so an init container has its own. It counts for
 * nvidia.com/gpu, gpu.* and mig-*, and for any other resource of nvidia.com with GPUs' UUIDs.
 */
#include "edit.h"

/* Other devices share the vendor, such as network cards. A resource that was renamed still has UUIDs. */
static bool is_gpu(struct bytes resource, struct bytes id) {
  struct bytes name = after_prefix(resource, "nvidia.com/");
  if (equals(name, "gpu") || starts_with(name, "gpu.") || starts_with(name, "mig-")) return true;
  return name.at && (starts_with(id, "GPU-") || starts_with(id, "MIG-"));
}

static void add_gpus(struct bytes resource, struct bytes ids, struct names *gpus) {
  FOR_ELEMENTS(element, ids) {
    /* A GPU that is shared is offered as ID::0, ID::1 and so on. */
    struct bytes replica = plain(element), id = take_until(&replica, "::");
    if (is_gpu(resource, id)) add_name(gpus, id);
  }
}

static struct bytes with_base64(struct bytes earlier, struct bytes encoded) {
  struct bytes digits = text("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/");
  struct buffer *out = begin_value();
  put(out, earlier);
  size_t bits = 0, count = 0;
  for (size_t i = 0; i < encoded.size; i++) {
    const char digit[] = {char_at(encoded, i), '\0'};
    size_t value = find(digits, digit);
    if (value == digits.size) break;
    bits = bits << 6 | value;
    count += 6;
    if (count < 8) continue;
    count -= 8;
    put_char(out, (char)(bits >> count));
  }
  return end_value();
}

static void read_entry(struct bytes entry_of_pod, struct allocation *allocation) {
  struct bytes resource = plain(field(entry_of_pod, "ResourceName")), ids = field(entry_of_pod, "DeviceIDs");
  if (!starts_with(resource, "nvidia.com/")) return;
  /* Old kubelets wrote one list, and newer ones write one for each NUMA node. */
  add_gpus(resource, ids, &allocation->gpus);
  FOR_MEMBERS(node, ids_of_node, ids) add_gpus(resource, ids_of_node, &allocation->gpus);
  allocation->responses = with_base64(allocation->responses, plain(field(entry_of_pod, "AllocResp")));
}

void read_allocation(struct pod pod, const struct settings *settings, struct allocation *allocation) {
  allocation->gpus.count = 0;
  allocation->responses = allocation->damaged = MISSING;
  if (!pod.uid.size || !pod.container.size) return;
  FOR_ELEMENTS(directory, settings->plugin_directories) {
    struct bytes path = joined(plain(directory), "/kubelet_internal_checkpoint", MISSING);
    struct bytes file = host_file(path);
    if (!file.at) continue;
    if (!json_is_object(file)) {
      allocation->damaged = path;
      continue;
    }
    FOR_ELEMENTS(each, field(field(file, "Data"), "PodDeviceEntries")) {
      if (same_bytes(plain(field(each, "PodUID")), pod.uid) &&
          same_bytes(plain(field(each, "ContainerName")), pod.container)) {
        read_entry(each, allocation);
      }
    }
  }
}

static void put_string_field(struct buffer *out, char tag, struct bytes string) {
  put_char(out, tag);
  size_t size = string.size;
  for (; size >= 0x80; size >>= 7) put_char(out, (char)(size | 0x80));
  put_char(out, (char)size);
  put(out, string);
}

/* In a protocol buffer, a map's entry is its key as field 1, and its value as field 2. */
bool plugin_set_variable(const struct allocation *allocation, const char *name, struct bytes value) {
  struct buffer *out = begin_value();
  put_string_field(out, 0x0a, text(name));
  put_string_field(out, 0x12, value);
  struct bytes wanted = end_value();
  for (size_t i = 0; wanted.size && i + wanted.size <= allocation->responses.size; i++) {
    if (same_bytes(slice(allocation->responses, i, wanted.size), wanted)) return true;
  }
  return false;
}

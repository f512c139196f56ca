/* The parts of an OCI runtime config. */
#include "edit.h"

bool read_config(struct bytes file, struct config *config) {
  *config = (struct config){.all = rest(file, find(file, "{"))};
  if (!json_is_object(file)) return false;
  FOR_MEMBERS(key, value, config->all) {
    read_field(key, value, "process", &config->process);
    read_field(key, value, "mounts", &config->mounts);
    read_field(key, value, "annotations", &config->annotations);
    read_field(key, value, "hooks", &config->hooks);
    read_field(key, value, "linux", &config->linux_part);
  }
  return true;
}

/* Docker appends its own NVIDIA_VISIBLE_DEVICES to the image's (moby 28.5.2, daemon/devices_nvidia_linux.go). */
struct bytes variable(const struct config *config, struct bytes name) {
  struct bytes found = MISSING;
  FOR_ELEMENTS(element, field(config->process, "env")) {
    struct bytes value = plain(element);
    if (same_bytes(take_until(&value, "="), name) && value.at) found = value;
  }
  return found;
}

const char *stage_name(size_t stage) {
  static const char names[STAGES][16] = {"prestart",       "createRuntime", "createContainer",
                                         "startContainer", "poststart",     "poststop"};
  return names[stage];
}

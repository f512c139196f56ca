/* An engine's --gpus adds a hook that runs one of NVIDIA's programs. The hook marks the request, and is removed. */
#include "edit.h"

bool is_hook_name(struct bytes name) {
  return equals(name, "nvidia-container-runtime-hook") || equals(name, "nvidia-container-toolkit");
}

/* ctr and nerdctl write `containerd oci-hook -- PATH/nvidia-container-cli ... --device=0,1 ...` (containerd 2.2,
 * contrib/nvidia/nvidia.go). Returns that path; missing for any other hook. */
static struct bytes cli_path(struct bytes arguments) {
  json_take_element(&arguments);
  if (!equals(plain(json_take_element(&arguments)), "oci-hook")) return MISSING;
  if (!equals(plain(json_take_element(&arguments)), "--")) return MISSING;
  struct bytes path = plain(json_take_element(&arguments));
  return equals(base_name(path), "nvidia-container-cli") ? path : MISSING;
}

static void add_cli_devices(struct bytes arguments, struct names *names) {
  FOR_ELEMENTS(argument, arguments) add_names(names, after_prefix(plain(argument), "--device="));
  if (!names->count) add_name(names, text("none"));
}

/* NVIDIA's runtime replaces its own hook, so under that name it does not matter whose the hook is. */
static bool take_marker(struct bytes hook, enum role role, struct markers *markers, struct names *names) {
  struct bytes arguments = field(hook, "args"), cli = cli_path(arguments);
  struct bytes path = cli.at ? cli : plain(field(hook, "path"));
  if (!cli.at && !is_hook_name(base_name(path))) return false;
  if (role == AS_RUNC && is_foreign_program(path)) {
    markers->foreign = true;
    return false;
  }
  if (cli.at) add_cli_devices(arguments, names);
  markers->found = true;
  return true;
}

struct markers take_markers(struct config *config, enum role role, struct names *names) {
  struct markers markers = {0};
  for (size_t stage = 0; stage < STAGES; stage++) {
    struct list *kept = begin_list(MISSING);
    bool changed = false;
    FOR_ELEMENTS(hook, field(config->hooks, stage_name(stage))) {
      if (take_marker(hook, role, &markers, names)) {
        changed = true;
      } else {
        append(kept, (struct item){.value = hook});
      }
    }
    if (changed) config->hooks = with_field(config->hooks, stage_name(stage), end_list(kept));
  }
  return markers;
}

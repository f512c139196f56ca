/*
 * The stand-in for NVIDIA's runtime and hooks. The sources in edit/ make no system call.
 *
 * On `create` and `run` it adds the requested devices' edits to config.json, and then becomes the real runtime. Its
 * name decides which requests count:
 *
 * - nvidia-container-runtime, with .cdi, or any name not below: all. With .legacy: all but annotations.
 * - runc: --gpus and mounts, and on a cluster's node a pod's variables. It leaves a container alone whose hook is
 *   NVIDIA's real program, and runs the next runc.
 * - nvidia-container-runtime-hook, nvidia-container-toolkit, nvidia-container-cli: none. Engines only need to find
 *   these. If one runs for a container that should get a GPU, the runtime was missed, and it exits with 1.
 *
 * A config of over 16 MiB or 64 levels goes to the real runtime unchanged, but the deep one is refused under NVIDIA's
 * names if it has the variable. A table or checkpoint past those limits counts as damaged. Refused are an edited list
 * of over 65,536 entries, a request of over 4,096 devices or 128 KiB, and a table of over 8,192 specs and devices.
 *
 * Threat model. It runs as root for every container, but never looks into an image. It trusts the kernel, its arguments
 * and PATH, its own file, the table, and whoever may use the engine directly. An image or a pod must not make it run
 * code, write anything but the container's config and the log, or hand out a device that request.c denies. So:
 *
 * - A name from a request is only looked up. New text in the config comes from the table, and messages are plain ASCII.
 * - A pod that sets the variable or a cdi.k8s.io annotation gets its allocation instead (request.c).
 * - Any sign makes a container a pod's, and only what a pod cannot choose says which (pod.c).
 * - The device-plugins directory is compared by inode, and checkpoints are read only where the settings say.
 * - CAP_SYS_ADMIN in a pod's own user namespace does not count.
 * - Keys match as in Go, and a config with a repeated key is not edited (values.c).
 * - Every bound is checked, in memory that is reserved once, and the config is replaced by a rename.
 */
#include <linux/mman.h>

#include "runtime.h"

#define NOT_REACHED "; start the container with the runtime nvidia, or run 'sudo cdi setup --restart'"
#define NEXT_RUNC "[\"runc\"]"
enum { STANDARD_INPUT = 0, MAX_STATE = 4 << 20, COPIES_OF_CONFIG = 16 };

static char **command_line;
static bool is_request_optional;

void make_request_optional(bool is_optional) {
  is_request_optional = is_optional;
}

/* The config is still as the engine wrote it, since it is replaced only at the very end. */
void start_without_optional_gpu(const char *before, struct bytes subject, const char *after) {
  if (!is_request_optional) return;
  is_request_optional = false;
  warn(before, subject, after);
  warn("this container starts without a GPU", MISSING, "");
  become_runtime(text(NEXT_RUNC), command_line);
}

static enum role role_of(struct bytes name) {
  if (equals(name, "runc")) return AS_RUNC;
  if (is_hook_name(name)) return AS_HOOK;
  if (equals(name, "nvidia-container-cli")) return AS_CLI;
  return equals(name, "nvidia-container-runtime.legacy") ? AS_LEGACY_RUNTIME : AS_NVIDIA_RUNTIME;
}

/* Only the pages that get used cost anything. Without this memory, a container that asks for nothing still starts. */
static void reserve_memory_for(struct bytes config) {
  size_t size = COPIES_OF_CONFIG * config.size + 2 * MAX_FILE;
  long address = SYS(mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (address >= 0) use_memory((char *)address, size);
}

static struct bytes config_in(struct bytes bundle) {
  return joined(bundle.size ? bundle : text("."), "/config.json", MISSING);
}

static void edit_bundle(const struct command *command, enum role role, const struct settings *settings) {
  struct bytes path = command->config.size ? command->config : config_in(command->bundle), file = host_file(path);
  if (file.at && !file.size) warn("", path, " is empty, unreadable or over 16 MiB, so no GPU was added");
  reserve_memory_for(file);
  struct bytes edited = edit_config(file, role, settings);
  if (edited.at && rewrite_file(path, edited)) refuse("cannot replace ", path, "; is its directory full or read-only?");
}

/* NVIDIA's hook acts only at `prestart`, and only on a request (toolkit 1.20.0, cmd/nvidia-container-runtime-hook). */
static void run_as_hook(char **arguments, const struct settings *settings) {
  static char storage[MAX_STATE];
  static struct request request;
  while (*arguments && !starts_with(text(*arguments), "post") && !equals(text(*arguments), "prestart")) arguments++;
  if (!*arguments) refuse("this program only marks a request for GPUs, in place of NVIDIA's hook", MISSING, "");
  if (!equals(text(*arguments), "prestart")) return;

  struct buffer state = BUFFER(storage);
  read_all(STANDARD_INPUT, &state);
  struct bytes bundle = plain(field(written(&state), "bundle")), path = config_in(bundle), file = host_file(path);
  reserve_memory_for(file);
  struct config config;
  if (!read_config(file, &config)) refuse("cannot read ", path, ", to tell whether the container asks for a GPU");
  decide(&config, AS_HOOK, settings, &request);
  if (request.devices.count) refuse("the engine asked for a GPU without running cdigen's runtime", MISSING, NOT_REACHED);
}

void run(char **words) {
  static char small_memory[16 * PATH_MAX];
  use_memory(small_memory, sizeof small_memory);
  if (!words[0]) refuse("this program was run without a name", MISSING, "");
  enum role role = role_of(base_name(text(words[0])));
  struct settings settings = read_settings();
  if (role == AS_CLI) refuse("this is not NVIDIA's nvidia-container-cli, and only marks --gpus", MISSING, NOT_REACHED);
  if (role == AS_HOOK) {
    run_as_hook(&words[1], &settings);
    return;
  }
  struct command command = read_command(&words[1]);
  log_as(&command);
  command_line = words;
  if (command.creates) edit_bundle(&command, role, &settings);
  make_request_optional(false);
  become_runtime(role == AS_RUNC ? text(NEXT_RUNC) : settings.runtimes, words);
}

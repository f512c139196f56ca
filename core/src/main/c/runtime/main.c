/* The stand-in for NVIDIA's runtime and hooks. docs/runtime.md describes it, and its threat model. */
#include <linux/mman.h>

#include "runtime.h"

#define NOT_REACHED "; start the container with the runtime nvidia, or run 'sudo cdi setup --restart'"
enum { STANDARD_INPUT = 0, MAX_STATE = 4 << 20, COPIES_OF_CONFIG = 16 };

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
  if (command.creates) edit_bundle(&command, role, &settings);
  become_runtime(role == AS_RUNC ? text("[\"runc\"]") : settings.runtimes, words);
}

/*
 * The command line. Each option and each value is one word, taken as it is.
 *
 * Paths are absolute, and are the container's. containerd stores a container's arguments, so those of every earlier
 * release must keep working.
 *
 * - --libraries DIR: required. Each lib*.so* in DIR, up to 2,048, replaces the cache's entries for that name and
 *   processor. --libraries32 is the same for i386.
 * - --required: fail unless programs will find the driver. A base spec reaches every pod, so it leaves this out.
 * - --directory PATH: PATH holds only the driver's files, so it may be one mount. Repeatable.
 * - --link TARGET PATH: makes a link and its parents, in place of a leftover but of nothing else. Repeatable.
 * - --compat DIR: uses the image's CUDA driver in DIR if compat_rule.c says so.
 * - --driver-version V, --cuda-version V: the host's, for that rule. Files of those names in the libraries' directory
 *   win.
 * - --limit-gpus: keeps EGL and Vulkan to the container's /dev/nvidiaN, by an application profile.
 * - --keep-device-nodes: covers /proc/driver/nvidia/params with a copy that says ModifyDeviceFiles: 0.
 */
#include "hook.h"

static bool is_path(const char *word) {
  return starts_with(text(word), "/") && text(word).size < PATH_MAX - MAX_NAME - 1;
}

/* Returns how many words the first option takes up, or zero if it is wrong. */
static size_t read_option(char **words, struct options *options) {
  struct bytes name = text(words[0]);
  if (equals(name, "--required")) {
    options->required = true;
    return 1;
  }
  if (equals(name, "--limit-gpus")) {
    options->limit_gpus = true;
    return 1;
  }
  if (equals(name, "--keep-device-nodes")) {
    options->keep_device_nodes = true;
    return 1;
  }
  const char *value = words[1];
  if (!value) return 0;
  if (equals(name, "--link") && is_path(words[2]) && options->link_count < MAX_LINKS) {
    options->links[options->link_count++] = (struct link){.target = value, .path = words[2]};
    return 3;
  }
  if (equals(name, "--libraries") && is_path(value)) {
    options->libraries = value;
  } else if (equals(name, "--libraries32") && is_path(value)) {
    options->libraries32 = value;
  } else if (equals(name, "--compat") && is_path(value)) {
    options->compat = value;
  } else if (equals(name, "--directory") && is_path(value) && options->directory_count < MAX_DIRECTORIES) {
    options->directories[options->directory_count++] = value;
  } else if (equals(name, "--driver-version")) {
    options->versions.driver = text(value);
  } else if (equals(name, "--cuda-version")) {
    options->versions.cuda = text(value);
  } else {
    return 0;
  }
  return 2;
}

const char *read_options(char **arguments, struct options *options) {
  const char *wrong = NULL;
  /* The words after a wrong one are read too, since --required says how to fail. */
  while (*arguments) {
    size_t count = read_option(arguments, options);
    if (count == 0 && !wrong) wrong = *arguments;
    arguments += count ? count : 1;
  }
  return wrong || options->libraries ? wrong : "--libraries";
}

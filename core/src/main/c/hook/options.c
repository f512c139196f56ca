/* The command line. Each option and each value is one word, taken as it is. */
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

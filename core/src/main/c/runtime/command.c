/* Reads as much of the command line of runc or crun as it takes to find the command, the config and the log. */
#include "runtime.h"

static bool is_among(struct bytes word, const char *words) {
  for (struct bytes left = text(words); left.size;) {
    if (same_bytes(take_until(&left, " "), word)) return true;
  }
  return false;
}

/* A value must not be taken for the command, as in `--root create`, nor for an option. */
static bool takes_value(struct bytes option) {
  return is_among(option, "log log-format log-level root criu rootless cgroup-manager "
                          "bundle b config f console-socket pid-file pidfd-socket preserve-fds");
}

struct command read_command(char **arguments) {
  struct command command = {0};
  for (; *arguments; arguments++) {
    struct bytes value = text(*arguments);
    if (!starts_with(value, "-")) {
      if (!command.creates && !is_among(value, "create run")) break;
      command.creates = true;
      continue;
    }
    /* Go's flags take one dash or two. */
    value = rest(value, starts_with(value, "--") ? 2 : 1);
    struct bytes option = take_until(&value, "=");
    if (!value.at && takes_value(option) && arguments[1]) value = text(*++arguments);
    if (equals(option, "log")) command.log = value;
    if (equals(option, "log-format")) command.log_format = value;
    if (is_among(option, "bundle b")) command.bundle = value;
    if (is_among(option, "config f")) command.config = value;
  }
  return command;
}

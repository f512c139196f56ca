/* A node's numbers can change whenever the driver is loaded, so they are read at each start, as engines do for CDI. */
#include "edit.h"

/* Writes a member that follows another, unless its number is negative. */
static void put_member(struct buffer *out, const char *name, int64_t number) {
  if (number < 0) return;
  put_text(out, ",\"");
  put_text(out, name);
  put_text(out, "\":");
  put_digits(out, (uint64_t)number, 10);
}

static void put_numbers(struct buffer *out, struct host_node node) {
  put_text(out, ",\"type\":\"");
  put_char(out, node.type);
  put_char(out, '"');
  put_member(out, "major", (int64_t)node.major);
  put_member(out, "minor", (int64_t)node.minor);
}

/* A node with no owner of its own belongs to the container's user, so that the user can open it. */
static int64_t owner(struct bytes node, struct bytes user, const char *name) {
  int64_t own = integer(field(node, name)), users = integer(field(user, name));
  return own < 0 && users > 0 ? users : own;
}

struct device complete_node(struct bytes node, struct bytes user) {
  struct bytes path = field(node, "path"), host_path = plain(field(node, "hostPath")), access = field(node, "access");
  struct host_node host = host_node(host_path), numbers = host;
  char type = char_at(plain(field(node, "type")), 0);
  int64_t major = integer(field(node, "major")), mode = integer(field(node, "fileMode"));
  if (!path.at || type == '\\') refuse("the table has a damaged node; run 'sudo cdi setup'", MISSING, "");
  if (!type || major < 0) {
    if (!host.type) refuse("", host_path, " is missing or no device node; load the driver, and run 'sudo cdi setup'");
    if (type && type != host.type) refuse("", host_path, " has another type than its spec says; run 'sudo cdi setup'");
  } else {
    numbers.type = type;
  }
  if (major >= 0) {
    numbers.major = (uint64_t)major;
    numbers.minor = (uint64_t)integer(field(node, "minor"));
  }

  struct device device = {0};
  struct buffer *out = begin_value();
  put_text(out, "{\"path\":");
  put(out, path);
  put_numbers(out, numbers);
  put_member(out, "fileMode", mode < 0 && host.type ? (int64_t)host.mode : mode);
  put_member(out, "uid", owner(node, user, "uid"));
  put_member(out, "gid", owner(node, user, "gid"));
  put_char(out, '}');
  device.entry = end_value();
  if (numbers.type != 'b' && numbers.type != 'c') return device;

  out = begin_value();
  put_text(out, "{\"allow\":true");
  put_numbers(out, numbers);
  if (access.at) put_text(out, ",\"access\":");
  put(out, access);
  put_char(out, '}');
  device.rule = end_value();
  return device;
}

/* Messages. containerd and podman show the last error in the file after --log, and other callers standard error. */
#include "runtime.h"

enum { STANDARD_ERROR = 2, MAX_PART = 300 };

static struct bytes log_path;
static bool as_json;

void log_as(const struct command *command) {
  /* crun allows a kind of log before the path. */
  log_path = starts_with(command->log, "file:") ? after_prefix(command->log, "file:") : command->log;
  if (starts_with(log_path, "journald:") || starts_with(log_path, "syslog:")) log_path = MISSING;
  as_json = equals(command->log_format, "json");
}

/* Some of the text is the image's, and is going into a quoted string and to a terminal. */
static void put_printable(struct buffer *line, struct bytes part) {
  for (size_t i = 0; i < MAX_PART && i < part.size; i++) {
    char c = char_at(part, i);
    put_char(line, c >= ' ' && c <= '~' && c != '"' && c != '\\' ? c : '?');
  }
}

static void append_to_log(const char *level, struct bytes message) {
  char storage[4 * MAX_PART];
  struct buffer line = BUFFER(storage);
  put_text(&line, as_json ? "{\"level\":\"" : "level=");
  put_text(&line, level);
  put_text(&line, as_json ? "\",\"msg\":\"" : " msg=\"");
  put(&line, message);
  put_text(&line, as_json ? "\"}\n" : "\"\n");
  long log = SYS(openat, AT_FDCWD, c_path(log_path), O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_NOCTTY, 0644);
  if (log < 0) return;
  SYS(write, log, line.at, line.size);
  SYS(close, log);
}

static void say(const char *level, bool aloud, const char *before, struct bytes subject, const char *after) {
  char storage[4 * MAX_PART];
  struct buffer line = BUFFER(storage);
  put_text(&line, "cdigen-runtime: ");
  put_printable(&line, text(before));
  put_printable(&line, subject);
  put_printable(&line, text(after));
  if (log_path.size) append_to_log(level, written(&line));
  put_char(&line, '\n');
  if (aloud) SYS(write, STANDARD_ERROR, line.at, line.size);
}

void note(const char *before, struct bytes subject, const char *after) {
  say("info", false, before, subject, after);
}

void warn(const char *before, struct bytes subject, const char *after) {
  say("warning", true, before, subject, after);
}

_Noreturn void refuse(const char *before, struct bytes subject, const char *after) {
  start_without_optional_gpu(before, subject, after);
  say("error", true, before, subject, after);
  for (;;) SYS(exit_group, 1);
}

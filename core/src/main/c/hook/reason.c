/* Says what the hook left undone. Runtimes discard a successful hook's output, so the container gets a copy. */
#include "hook.h"

#define LOG_NAME "cdigen-hook.log"
enum { STANDARD_ERROR = 2, MAX_PART = 400 };

static long log_directory = -EBADF;

static const char *explain(long error) {
  switch (-error) {
    case ENOENT: return "it does not exist";
    case ENOTDIR: return "a directory on the way is a file";
    case ELOOP: return "its links go in a circle";
    case EREMOTE: return "it is the host's own";
    case EMEDIUMTYPE: return "it is not a regular file";
    case EXDEV: return "it is on a mount, and not part of the image";
    case EBUSY: return "it is a mount";
    case EROFS: return "the file system is read-only";
    case EFBIG: return "it is too large";
    case EDQUOT:
    case ENOSPC: return "the file system is full";
    case EBADMSG: return "the runtime's state or config.json is not JSON, or does not name it";
    case EPERM:
    case EACCES: return "permission denied";
    default: return NULL;
  }
}

/* Some of the text is the image's, and is going to a terminal. */
static void put_printable(struct buffer *line, const char *part) {
  for (size_t i = 0; i < MAX_PART && part[i]; i++) put_char(line, part[i] >= ' ' && part[i] <= '~' ? part[i] : '?');
}

static void append_to_log(struct bytes line) {
  unsigned mode = status_of(log_directory, LOG_NAME).st_mode;
  if (mode && !S_ISREG(mode)) return;
  long log = SYS(openat, log_directory, LOG_NAME, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK, 0644);
  if (log < 0) return;
  SYS(write, log, line.at, line.size);
  SYS(close, log);
}

void keep_reasons_in(long directory) {
  log_directory = directory;
}

void leave_reason(const char *subject, const char *problem, long error) {
  char storage[3 * MAX_PART];
  struct buffer line = BUFFER(storage);
  put_text(&line, "cdigen-hook: ");
  put_printable(&line, subject);
  put_text(&line, ": ");
  put_printable(&line, problem);
  if (explain(error)) {
    put_text(&line, ": ");
    put_text(&line, explain(error));
  } else if (error) {
    put_text(&line, ": error ");
    put_digits(&line, (uint64_t)-error, 10);
  }
  put_char(&line, '\n');
  if (log_directory >= 0) append_to_log(written(&line));
  SYS(write, STANDARD_ERROR, line.at, line.size);
}

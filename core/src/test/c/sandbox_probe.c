/* Stands in for main.c: enters the hook's sandbox, prints what the kernel says of it, and then opens a file to write. */
#include "hook/hook.h"

void run(char **arguments) {
  static char storage[1 << 14];
  struct buffer status = BUFFER(storage);
  (void)arguments;
  if (drop_privileges()) return;
  read_all(SYS(openat, AT_FDCWD, "/proc/self/status", O_RDONLY), &status);
  SYS(write, 1, status.at, status.size);
  if (forbid_system_calls()) return;
  SYS(openat, AT_FDCWD, "/dev/null", O_WRONLY);
}

/* What the programs have in place of a C library. A negative result is an error number. */
#pragma once

#include <asm/stat.h>
#include <asm/unistd.h>
#include <linux/errno.h>
#include <linux/fcntl.h>
#include <linux/limits.h>
#include <linux/stat.h>

#include "parse/parse.h"

/* Each program defines this. `words` are its name and arguments, a NULL, its environment, and a NULL. */
void run(char **words);

/* kernel.c */

long system_call(long number, long a, long b, long c, long d, long e, long f);

/* Takes a call's name and one to six arguments, such as SYS(close, file). */
#define SYS(name, ...) SYS_PADDED(__NR_##name, __VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define SYS_PADDED(number, a, b, c, d, e, f, ...) \
  system_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/* Ends the process with status 0, as returning from `run` does. */
_Noreturn void finish(void);
/* From now on, a signal calls `handler`, which must not return. With NULL, it has its default effect. */
void on_signal(int number, void (*handler)(int));

/* reading.c */

struct listing {
  long directory;
  /* Why the listing ended early, or zero. */
  long error;
  struct bytes unread;
  _Alignas(8) char storage[4096];
};

/* The next name in a directory, valid until the next call; NULL after the last. "." and ".." are left out. */
const char *next_name(struct listing *listing);
/* Reads to the end of a file or pipe. */
long read_all(long file, struct buffer *out);
long map_file(long file, uint64_t max_size, struct bytes *content);
void unmap(struct bytes content);
/* Describes a name in a directory, and not what it may link to. Its mode is zero if there is no such name. */
struct stat status_of(long directory, const char *name);
/* False if either does not exist. */
bool same_file(struct stat a, struct stat b);

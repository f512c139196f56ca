/* System calls without a C library. A negative result is an error number. */
#pragma once

#include <asm/stat.h>
#include <asm/unistd.h>
#include <linux/errno.h>
#include <linux/fcntl.h>
#include <linux/limits.h>
#include <linux/stat.h>

long system_call(long number, long a, long b, long c, long d, long e, long f);

/* Takes a call's name and one to six arguments, such as SYS(close, file). */
#define SYS(name, ...) SYS_PADDED(__NR_##name, __VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define SYS_PADDED(number, a, b, c, d, e, f, ...) \
  system_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/* Ends the process. There is no other exit status than 0. */
_Noreturn void finish(void);
/* From now on, a signal calls `handler`, which must not return. With NULL, it has its default effect. */
void on_signal(int number, void (*handler)(int));

/* What a C library would bring: the entry point, system calls, and the two functions that the compiler calls. */
#include <asm/signal.h>

#include "system.h"

#if defined(__x86_64__)

__asm__(".text\n.globl _start\n_start: mov %rsp, %rdi\n call start");

long system_call(long number, long a, long b, long c, long d, long e, long f) {
  register long r10 __asm__("r10") = d;
  register long r8 __asm__("r8") = e;
  register long r9 __asm__("r9") = f;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
}

#elif defined(__aarch64__)

__asm__(".text\n.globl _start\n_start: mov x0, sp\n bl start");

long system_call(long number, long a, long b, long c, long d, long e, long f) {
  register long x8 __asm__("x8") = number;
  register long x0 __asm__("x0") = a;
  register long x1 __asm__("x1") = b;
  register long x2 __asm__("x2") = c;
  register long x3 __asm__("x3") = d;
  register long x4 __asm__("x4") = e;
  register long x5 __asm__("x5") = f;
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
  return x0;
}

#endif

/* The optimiser cannot see who calls these. */
__attribute__((used)) _Noreturn void start(char **stack);
__attribute__((used)) void *memcpy(void *to, const void *from, size_t size);
__attribute__((used)) void *memset(void *to, int value, size_t size);

/* The stack holds the number of arguments, and then what `run` takes. */
_Noreturn void start(char **stack) {
  run(&stack[1]);
  finish();
}

_Noreturn void finish(void) {
  for (;;) SYS(exit_group, 0);
}

void on_signal(int number, void (*handler)(int)) {
  /* x86-64 delivers no signal without SA_RESTORER, although a handler that never returns needs none. */
  struct {
    void (*handler)(int);
    unsigned long flags, restorer, mask;
  } action = {handler, SA_RESTORER, 0, 0};
  SYS(rt_sigaction, number, &action, NULL, sizeof action.mask);
  uint64_t signals = 1ul << (number - 1);
  SYS(rt_sigprocmask, SIG_UNBLOCK, &signals, NULL, sizeof signals);
}

void *memcpy(void *to, const void *from, size_t size) {
  for (size_t i = 0; i < size; i++) ((char *)to)[i] = ((const char *)from)[i];
  return to;
}

void *memset(void *to, int value, size_t size) {
  for (size_t i = 0; i < size; i++) ((char *)to)[i] = (char)value;
  return to;
}

/* Takes from a process all that it could do harm with. It is already confined to the container's root. */
#include <asm/signal.h>
#include <linux/audit.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/prctl.h>
#include <linux/resource.h>
#include <linux/seccomp.h>

#include "hook.h"

enum { NOBODY = 65534, CPU_SECONDS = 2, USUAL_DESCRIPTOR_LIMIT = 1024 };

void close_everything(void) {
  keep_reasons_in(-EBADF);
  if (SYS(close_range, 0, ~0u, 0) == 0) return;
  /* Linux before 5.9. */
  for (int file = 0; file < USUAL_DESCRIPTOR_LIMIT; file++) SYS(close, file);
}

/* A user namespace may have no such user, and may forbid a change of groups. */
static long become_nobody(void) {
  long error = SYS(setgroups, 0, NULL);
  if (error && error != -EPERM) return error;
  error = SYS(setresgid, NOBODY, NOBODY, NOBODY);
  if (error && error != -EINVAL) return error;
  error = SYS(setresuid, NOBODY, NOBODY, NOBODY);
  return error == -EINVAL ? 0 : error;
}

long drop_privileges(void) {
  struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
  struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
  struct rlimit cpu = {CPU_SECONDS, CPU_SECONDS};
  /* This fails only if the limit is lower already. */
  SYS(prlimit64, 0, RLIMIT_CPU, &cpu, NULL);
  long error = become_nobody();
  if (!error) error = SYS(capset, &header, none);
  if (!error) error = SYS(prctl, PR_SET_NO_NEW_PRIVS, 1);
  if (!error) error = SYS(prctl, PR_SET_DUMPABLE, 0);
  /* Last, because a change of user clears it. */
  if (!error) error = SYS(prctl, PR_SET_PDEATHSIG, SIGKILL);
  return error;
}

/* A filter, because the kernel refuses strict mode to a process that has one already, as in a kind node. */
long forbid_system_calls(void) {
  enum { WRITING = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC };
  /* A jump counts the rules that it skips. */
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, NATIVE_SYSTEM_CALLS, 0, 12),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, __NR_newfstatat, 9, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, __NR_getdents64, 8, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, __NR_fstat, 7, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, __NR_mmap, 6, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, __NR_munmap, 5, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, __NR_close, 4, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, __NR_exit_group, 3, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, __NR_openat, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
      BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, WRITING, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL),
  };
  struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
  long error = SYS(prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
  /* Only where the kernel has no seccomp at all does the work go on without it. */
  return error && SYS(prctl, PR_GET_SECCOMP) == -EINVAL ? 0 : error;
}

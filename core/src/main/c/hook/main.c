/* The createContainer hook of the merge loader. docs/merge-hook.md describes it, and its threat model. */
#include <asm/signal.h>
#include <linux/time.h>

#include "hook.h"

static void stop(int signal) {
  discard_draft();
  leave_reason("stopped early", signal == SIGALRM ? "it ran out of time" : "it received a signal", 0);
  finish();
}

/* A hook that fails or hangs keeps its container from starting. */
static void always_end_well(void) {
  static const int fatal[] = {SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP, SIGXCPU};
  for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) on_signal(fatal[i], stop);
  on_signal(SIGPIPE, SIG_IGN);
  on_signal(SIGXFSZ, SIG_IGN);
  struct itimerval limit = {.it_value.tv_sec = TIME_LIMIT_SECONDS};
  SYS(setitimer, ITIMER_REAL, &limit, NULL);
}

/* The environment is never looked at. */
void run(char **words) {
  static struct options options;
  always_end_well();
  SYS(umask, 0);
  const char *bad_option = read_options(words[0] ? &words[1] : words, &options);
  long settings = options.keep_device_nodes ? open_driver_settings() : -ENOENT;

  long root = open_container_root();
  long error = root < 0 ? root : enter_root(root);
  if (error) {
    leave_reason("the container's root", "cannot be entered", error);
    return;
  }
  keep_reasons_in(scratch_directory());
  if (bad_option) {
    leave_reason(bad_option, "is unknown or lacks a proper value, so nothing was done; generate the spec again", 0);
    return;
  }

  /* First, because mounts that are made after regain_write_access may not reach the container. */
  if (options.keep_device_nodes) keep_device_nodes(settings);
  regain_write_access();
  if (options.limit_gpus) limit_gpus();
  merge_system_cache(&options);
  make_links(&options);
  merge_nix_caches(&options);
}

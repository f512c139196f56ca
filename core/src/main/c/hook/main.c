/* The createContainer hook of the merge loader. docs/merge-hook.md describes it, and its threat model. */
#include <asm/signal.h>
#include <linux/prctl.h>
#include <linux/time.h>

#include "hook.h"

static struct options options;

/* A hook that fails keeps its container from starting, and the runtime shows what it printed. */
static _Noreturn void end(bool delivered) {
  long error = relock_root();
  if (error) leave_reason("the container's root", "cannot be made read-only again", error);
  bool refused = options.required && !delivered;
  if (refused) leave_reason("the container is not started", "it would have no GPU driver; run `cdi doctor`", 0);
  for (;;) SYS(exit_group, error || refused);
}

static void stop(int signal) {
  discard_draft();
  leave_reason("stopped early", signal == SIGALRM ? "it ran out of time" : "it received a signal", 0);
  end(false);
}

static void always_end_with_a_reason(void) {
  static const int fatal[] = {SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP, SIGXCPU};
  for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) on_signal(fatal[i], stop);
  on_signal(SIGPIPE, SIG_IGN);
  on_signal(SIGXFSZ, SIG_IGN);
  struct itimerval limit = {.it_value.tv_sec = TIME_LIMIT_SECONDS};
  SYS(setitimer, ITIMER_REAL, &limit, NULL);
}

/* Returns whether programs will find the driver. */
static bool deliver_driver(struct container *container, long settings) {
  note_settled_directories();
  /* An image's ld.so.conf may list the driver's own directories, so the child must find those filled. */
  if (options.directory_count) show_files(&options);
  struct merge merge = start_merge("", &options);
  /* These take as long as the child does, and need nothing of it. */
  if (options.keep_device_nodes) keep_device_nodes(settings);
  if (options.limit_gpus) limit_gpus();
  if (!options.directory_count) show_files(&options);
  make_links(&options, false);

  long error = await_container(container);
  if (error) {
    leave_reason("the container's state", "does not name the root that has the driver", error);
    return false;
  }
  struct verdict verdict = {0};
  bool found = finish_merge(&merge, &options, container, &verdict);
  if (!found && verdict.driver_is_whole) found = link_whole_driver(&options, verdict.uses_compat);
  if (verdict.uses_compat) make_links(&options, true);
  lend_drop_in(&options, verdict.uses_compat);
  show_driver_to_nix(&options, container->has_own_run);
  /* Beside a system's own glibc, what Nix built is an extra. */
  if (!merge_nix_caches(&options, container) && !verdict.has_system_libc) found = false;
  return found && verdict.driver_is_whole;
}

/* The environment is never looked at. */
void run(char **words) {
  const char *bad_option = read_options(words[0] ? &words[1] : words, &options);
  always_end_with_a_reason();
  /* This process holds a descriptor of the host's /proc, and may share its process numbers with other containers. */
  SYS(prctl, PR_SET_DUMPABLE, 0);
  SYS(umask, 0);
  long settings = options.keep_device_nodes ? open_driver_settings() : -ENOENT;

  struct container container = bad_option ? open_container() : open_container_early(options.libraries);
  long error = container.root < 0 ? container.root : enter_root(container.root);
  if (error) {
    leave_reason("the container's root", "cannot be entered", error);
    end(false);
  }
  keep_reasons_in(own_dev());
  if (bad_option) {
    leave_reason(bad_option, "is unknown or lacks a proper value, so nothing was done; generate the spec again", 0);
    end(false);
  }

  unlock_root();
  end(deliver_driver(&container, settings));
}

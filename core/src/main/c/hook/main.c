/*
 * The createContainer hook of the merge loader: it adds the driver to the image's library caches.
 *
 * It is in C because a JVM would add 290 ms to every start. It is static, and has no C library.
 *
 * With --required, it stops the container's start if the driver's directory is missing or has lost a library, if the
 * driver ends up neither in the cache nor linked where every loader looks, if an image with only Nix's glibc does not
 * get it in its caches, or if the root cannot be entered, an option is unknown or time runs out. Everything else is
 * only logged.
 *
 * Threat model. The hook starts as root, with the host's files in view, and works on files that an image chose. It
 * trusts the kernel, its arguments, and the runtime's state and config.json. An image may spoil its own cache or keep
 * itself from starting. It must not make the hook run code with privileges, write outside the container's root,
 * disclose the host's files, or hold up a start without end. So:
 *
 * - The hook never looks at its environment, and runs no program.
 * - It enters the root with chroot, refuses the host's own root, and resolves each link itself (root.c, paths.c).
 * - It changes files only on the root's own mount and in the container's own /dev and /run. Before it covers a file in
 *   a volume, it stops that volume from passing mounts on to the host (files.c).
 * - The runtime masks /proc and /sys only after the hook. So the hook mounts nothing from them, follows no link to
 *   cover or map a file there, and makes every mount of the driver read-only.
 * - It holds a file without opening it, checks its type, and then opens or covers that same file. So a pipe or a device
 *   cannot be swapped in.
 * - It replaces a file by a rename, so a hard link cannot redirect a write.
 * - Only a child parses the image's caches, ld.so.conf and libraries. The child has no descriptor of the host's, user
 *   65534, no capabilities, and a seccomp filter (sandbox.c). Root copies its bytes unread, and checks each leftover
 *   that it names.
 * - It stops after 10 s, and the child after 2 s of processor time. Buffers are fixed. The limit cannot interrupt a
 *   file system that hangs inside the kernel.
 * - It prints only plain ASCII.
 */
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

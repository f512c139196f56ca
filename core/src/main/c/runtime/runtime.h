/* The parts of the runtime that talk to the kernel. A `long` is zero, or a negative error number. */
#pragma once

#include "edit/edit.h"
#include "system/system.h"

enum { MAX_FILE = 16 << 20 };

/* settings.c */

struct settings read_settings(void);
/* Whether a file's content is that of this program, with any settings and of any release. */
bool is_this_program(struct bytes content);

/* command.c: runc's command line. */

struct command {
  /* It is `create` or `run`. */
  bool creates;
  struct bytes bundle, config, log, log_format;
};

struct command read_command(char **arguments);

/* log.c */

/* From now on, messages also go to the runtime's log. */
void log_as(const struct command *command);

/* main.c */

/* Returns unless the request is optional. */
void start_without_optional_gpu(const char *before, struct bytes subject, const char *after);

/* host.c */

/* A path as the kernel takes it, valid until the next call; empty if it is too long. */
const char *c_path(struct bytes path);
bool is_own_program(struct bytes path);
/* Gives a file new content, all at once or not at all. It keeps its mode and owner. */
long rewrite_file(struct bytes path, struct bytes content);

/* real_runtime.c */

/* Becomes the first of the runtimes that exists. `words` are as `run` got them. */
_Noreturn void become_runtime(struct bytes runtimes, char **words);

/* Finds runc or crun, and becomes it. */
#include "runtime.h"

/* podman and conmon call a runtime with a short PATH, or none. */
#define USUAL_DIRECTORIES "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/run/current-system/sw/bin"
/* Counts, in its length, the scripts that this process has become. */
#define SCRIPTS "CDIGEN_RUNTIME_SCRIPTS="
enum { MAX_SCRIPTS = 4, MAX_VARIABLES = 4096 };

static struct bytes value_in(char **environment, const char *prefix) {
  while (*environment && !starts_with(text(*environment), prefix)) environment++;
  return after_prefix(text(*environment), prefix);
}

static bool is_script(struct bytes path) {
  char start[2] = {0};
  long file = SYS(openat, AT_FDCWD, c_path(path), O_RDONLY | O_NONBLOCK | O_NOCTTY);
  if (file < 0) return false;
  SYS(read, file, start, sizeof start);
  SYS(close, file);
  return start[0] == '#' && start[1] == '!';
}

/* A script in a runtime's place may call this program again, so it alone gets a variable that counts the rounds. */
static char **environment_for_script(struct bytes path, char **environment) {
  static char storage[sizeof SCRIPTS + MAX_SCRIPTS];
  static char *counted[MAX_VARIABLES];
  size_t rounds = value_in(environment, SCRIPTS).size, count = 0;
  if (rounds >= MAX_SCRIPTS) refuse("", path, " calls this program again; make it run the real runtime");
  struct buffer counter = BUFFER(storage);
  put_text(&counter, SCRIPTS);
  for (size_t i = 0; i <= rounds; i++) put_char(&counter, 'x');
  counted[count++] = (char *)as_string(&counter);
  for (; *environment; environment++) {
    if (count == MAX_VARIABLES - 1) refuse("there are too many variables to run ", path, "");
    if (!starts_with(text(*environment), SCRIPTS)) counted[count++] = *environment;
  }
  counted[count] = NULL;
  return counted;
}

/* Returns if there is no program at the path, or only a copy of this one. */
static void try_path(struct bytes path, char **words, char **environment) {
  enum { MAY_EXECUTE = 1 };
  if (SYS(faccessat, AT_FDCWD, c_path(path), MAY_EXECUTE) || is_own_program(path)) return;
  if (is_script(path)) environment = environment_for_script(path, environment);
  words[0] = (char *)c_path(path);
  long error = SYS(execve, words[0], words, environment);
  /* The next runtime would not know this one's containers, so it is no substitute. A directory gives EACCES. */
  if (error != -EACCES) refuse("cannot run ", path, "; install it again");
}

static void try_directories(struct bytes directories, struct bytes name, char **words, char **environment) {
  static char storage[PATH_MAX];
  while (directories.size) {
    struct buffer path = BUFFER(storage);
    put(&path, take_until(&directories, ":"));
    /* A relative directory would be looked for in the bundle. */
    if (!starts_with(written(&path), "/")) continue;
    put_char(&path, '/');
    put(&path, name);
    if (!path.overflowed) try_path(written(&path), words, environment);
  }
}

_Noreturn void become_runtime(struct bytes runtimes, char **words) {
  char **environment = words;
  while (*environment++) continue;
  FOR_ELEMENTS(runtime, runtimes) {
    struct bytes name = plain(runtime);
    if (starts_with(name, "/")) {
      try_path(name, words, environment);
    } else {
      try_directories(value_in(environment, "PATH="), name, words, environment);
      try_directories(text(USUAL_DIRECTORIES), name, words, environment);
    }
  }
  refuse("cannot find the real runtime, ", plain(json_take_element(&runtimes)), "; install it");
}

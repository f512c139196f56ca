/* Says which file each argument loads, whose driver answers, what ldconfig -p lists, and whether the GPU's node opens. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The same sum as Java's Arrays.hashCode. */
static int checksum(const char *path) {
  static signed char bytes[1 << 16];
  unsigned sum = 1;
  FILE *file = fopen(path, "r");
  for (size_t count; (count = fread(bytes, 1, sizeof bytes, file)) > 0;)
    for (size_t i = 0; i < count; i++) sum = 31 * sum + bytes[i];
  return (int)sum;
}

static void load(const char *name) {
  struct link_map *map;
  void *library = dlopen(name, RTLD_NOW);
  if (!library) {
    fprintf(stderr, "%s\n", dlerror());
    return;
  }
  dlinfo(library, RTLD_DI_LINKMAP, &map);
  printf("%s=%s %d\n", name, map->l_name, checksum(map->l_name));
  const char *(*driver)(void) = dlsym(library, "driver");
  if (driver) printf("%s says=%s\n", name, driver());
}

/* The first path that the cache has for libcuda.so.1. An image may lack a shell, and so popen. */
static void list_cache(void) {
  int ends[2];
  char line[4096];
  if (pipe(ends) != 0) return;
  if (fork() == 0) {
    dup2(ends[1], STDOUT_FILENO);
    execl("/sbin/ldconfig", "ldconfig", "-p", NULL);
    _exit(1);
  }
  close(ends[1]);
  for (FILE *listing = fdopen(ends[0], "r"); fgets(line, sizeof line, listing);) {
    if (strstr(line, "\tlibcuda.so.1 (")) {
      printf("cached=%s", strstr(line, "=> ") + 3);
      break;
    }
  }
}

int main(int count, char **names) {
  FILE *node = fopen(names[1], "r+");
  setbuf(stdout, NULL);
  printf("device=%s\n", node && fgetc(node) == 0 ? "open" : "shut");
  for (int i = 2; i < count; i++) {
    /* Each name gets a fresh process, since what is loaded already wins every later search. */
    if (fork() == 0) {
      load(names[i]);
      _exit(0);
    }
    wait(NULL);
  }
  list_cache();
  return 0;
}

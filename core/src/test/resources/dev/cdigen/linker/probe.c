/* Says which file each argument loads, whose driver answers, and whether the GPU's node opens. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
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
  return 0;
}

/* A pod's program. Each second it prints which GPUs it can open, and which driver it can load. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* Makes a node that the pod was not given, so that the device rule answers, and not a missing file. */
static const char *gpu(const char *node, int minor) {
    mknod(node, S_IFCHR | 0600, makedev(7, minor));
    int file = open(node, O_RDONLY);
    if (file < 0) {
        return errno == EPERM ? "denied" : "broken";
    }
    close(file);
    return "open";
}

static void report(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    printf("gpu0=%s gpu1=%s driver=%s\n", gpu("/dev/nvidia0", 0), gpu("/dev/nvidia1", 128),
           driver ? (const char *) dlsym(driver, "version") : "none");
    fflush(stdout);
    if (driver) {
        dlclose(driver);
    }
}

/* With the argument once it prints one line. With another it only waits, as a pod's sandbox does. */
int main(int count, char **arguments) {
    signal(SIGTERM, _exit);
    if (count > 1 && !strcmp(arguments[1], "once")) {
        report();
        return 0;
    }
    while (count == 1) {
        report();
        sleep(1);
    }
    pause();
}

/*
 * Stands in for the driver's libraries. Like CUDA, it sees the GPUs whose nodes it can open, and needs /dev/nvidia-uvm
 * beside /dev/nvidiactl. The variable IMITATE gives it a state: hang, mismatch, broken, exclusive, busy or full.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char version[] = VERSION;
static int gpus;

static int is(const char *state) {
    const char *given = getenv("IMITATE");
    return given && !strcmp(given, state);
}

static int opens(const char *node) {
    return close(open(node, O_RDONLY)) == 0;
}

int cuInit(unsigned flags) {
    while (is("hang")) pause();
    if (is("mismatch")) return 803;
    if (is("broken") || (opens("/dev/nvidiactl") && !opens("/dev/nvidia-uvm"))) return 999;
    gpus = opens("/dev/nvidia0") + opens("/dev/nvidia1");
    return gpus ? 0 : 100;
}

int cuGetErrorName(int error, const char **name) {
    *name = error == 803 ? "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH" : error == 100 ? "CUDA_ERROR_NO_DEVICE" : "CUDA_ERROR_UNKNOWN";
    return 0;
}

int cuDriverGetVersion(int *number) { *number = 12080; return 0; }
int cuDeviceGetCount(int *count) { *count = gpus; return 0; }
int cuDeviceGet(int *device, int index) { *device = index; return 0; }
int cuDeviceGetName(char *name, int size, int device) { snprintf(name, size, "Imitation GPU"); return 0; }
int cuDeviceGetAttribute(int *value, int attribute, int device) { *value = attribute == 20 && is("exclusive") ? 3 : 0; return 0; }
int cuCtxCreate_v2(void **context, unsigned flags, int device) { return is("exclusive") ? 999 : is("busy") ? 46 : is("full") ? 2 : 0; }
int cuCtxDestroy_v2(void *context) { return 0; }

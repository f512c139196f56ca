/*
 * The program of the proof's containers: it initialises CUDA and names the GPUs, in lines that ProbeReport.java reads.
 * It runs on the host's glibc, of any release, so it includes no header and asks for no symbol version.
 * The numbers are those of CUDA's driver API, cuda.h.
 */
void *dlopen(const char *name, int flags);
void *dlsym(void *library, const char *name);
const char *dlerror(void);
int dprintf(int file, const char *format, ...);
_Noreturn void _exit(int status);

enum { RTLD_LAZY = 1 };
enum { OUT_OF_MEMORY = 2, DEVICE_UNAVAILABLE = 46, NO_DEVICE = 100 };
enum { COMPUTE_MODE_ATTRIBUTE = 20, DEFAULT_COMPUTE_MODE = 0 };

#define SAY(format, ...) dprintf(1, "probe: " format "\n", ##__VA_ARGS__)
/* Calls one of the driver's functions, whose parameters have these types, and gives its result. */
#define CALL(name, types, ...) ((int(*) types)function(#name))(__VA_ARGS__)
#define REQUIRE(name, types, ...) require(#name, CALL(name, types, __VA_ARGS__))

static void *driver;

static void *loaded(void *address) {
  if (address) return address;
  SAY("failed to load the driver: %s", dlerror());
  _exit(1);
}

static void *function(const char *name) {
  return loaded(dlsym(driver, name));
}

static void require(const char *call, int result) {
  if (!result) return;
  const char *name = 0;
  CALL(cuGetErrorName, (int, const char **), result, &name);
  SAY("failed in %s with %s (%d)", call, name ? name : "an unknown error", result);
  _exit(1);
}

/* Returns what to add to the GPU's name. A GPU that others use is not at fault. */
static const char *try_context(int device) {
  int mode = DEFAULT_COMPUTE_MODE;
  REQUIRE(cuDeviceGetAttribute, (int *, int, int), &mode, COMPUTE_MODE_ATTRIBUTE, device);
  /* In exclusive mode, our context would lock out a job that starts meanwhile. */
  if (mode != DEFAULT_COMPUTE_MODE) return " (no context: its compute mode is exclusive or prohibited)";
  void *context = 0;
  int result = CALL(cuCtxCreate_v2, (void **, unsigned, int), &context, 0, device);
  if (result == DEVICE_UNAVAILABLE) return " (no context: it is busy)";
  if (result == OUT_OF_MEMORY) return " (no context: its memory is full)";
  require("cuCtxCreate", result);
  REQUIRE(cuCtxDestroy_v2, (void *), context);
  return "";
}

/* The loader has initialised the C library by now. A process starts with another stack alignment than a function. */
#ifdef __x86_64__
__attribute__((force_align_arg_pointer))
#endif
_Noreturn void _start(void) {
  SAY("started");
  driver = loaded(dlopen("libcuda.so.1", RTLD_LAZY));
  int version = 0, count = 0;
  REQUIRE(cuInit, (unsigned), 0);
  REQUIRE(cuDriverGetVersion, (int *), &version);
  SAY("cuda %d.%d", version / 1000, version % 1000 / 10);
  REQUIRE(cuDeviceGetCount, (int *), &count);
  require("cuDeviceGetCount", count ? 0 : NO_DEVICE);
  for (int index = 0; index < count; index++) {
    int device = 0;
    char name[256];
    REQUIRE(cuDeviceGet, (int *, int), &device, index);
    REQUIRE(cuDeviceGetName, (char *, int, int), name, sizeof name, device);
    SAY("gpu %.255s%s", name, try_context(device));
  }
  SAY("done");
  _exit(0);
}

/* Keeps the driver's libraries to the GPUs that the container was given. */
#include "hook.h"

#define PROFILE_DIRECTORY "/etc/nvidia/nvidia-application-profiles-rc.d"
#define PROFILE_NAME "10-container.conf"
#define SETTINGS_DIRECTORY "/proc/driver/nvidia"
#define SETTINGS_NAME "params"
#define SETTING_ON "\nModifyDeviceFiles: 1\n"

static bool is_gpu_name(struct bytes name) {
  struct bytes number = rest(name, sizeof "nvidia" - 1);
  return starts_with(name, "nvidia") && take_decimal(&number) >= 0 && number.size == 0;
}

/* One bit for each GPU's minor number. Rootless engines mount nodes on files, so a listing's types would mislead. */
static uint64_t gpu_mask(void) {
  struct listing dev = {.directory = open_listing(text("/dev"), ANY_MOUNT)};
  uint64_t mask = 0;
  for (const char *name; (name = next_name(&dev));) {
    if (!is_gpu_name(text(name))) continue;
    struct stat node = status_of(dev.directory, name);
    uint64_t minor = (node.st_rdev & 0xff) | (node.st_rdev >> 12 & 0xfff00);
    if (S_ISCHR(node.st_mode) && minor < 64) mask |= 1ul << minor;
  }
  SYS(close, dev.directory);
  return mask;
}

void limit_gpus(void) {
  uint64_t mask = gpu_mask();
  if (mask == 0) return;
  char storage[256];
  struct buffer profile = BUFFER(storage);
  put_text(&profile, "{\"profiles\":[{\"name\":\"_container_\",\"settings\":[\"EGLVisibleDGPUDevices\",0x");
  put_digits(&profile, mask, 16);
  put_text(&profile, "]}],\"rules\":[{\"pattern\":[],\"profile\":\"_container_\"}]}\n");

  long error = lend_file(PROFILE_DIRECTORY, PROFILE_NAME, OWN_MOUNT_CREATING, written(&profile));
  if (error) leave_reason(PROFILE_DIRECTORY "/" PROFILE_NAME, "EGL and Vulkan may list other GPUs", error);
}

long open_driver_settings(void) {
  return SYS(openat, AT_FDCWD, SETTINGS_DIRECTORY "/" SETTINGS_NAME, O_RDONLY);
}

static long cover_settings(long hosts) {
  static char storage[1 << 16];
  struct buffer settings = BUFFER(storage);
  /* So that the first line starts like any other. */
  put_char(&settings, '\n');
  long error = read_all(hosts, &settings);
  if (error || !contains(written(&settings), SETTING_ON)) return error;
  storage[find(written(&settings), SETTING_ON) + find(text(SETTING_ON), "1")] = '0';

  struct place place = locate(text(SETTINGS_DIRECTORY "/" SETTINGS_NAME));
  error = cover_file(&place, rest(written(&settings), 1));
  SYS(close, place.directory);
  return error;
}

void keep_device_nodes(long settings) {
  long error = settings < 0 ? settings : cover_settings(settings);
  if (error && error != -ENOENT) {
    leave_reason(SETTINGS_DIRECTORY "/" SETTINGS_NAME, "the driver may still make device nodes", error);
  }
  SYS(close, settings);
}

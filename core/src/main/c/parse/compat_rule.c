/*
 * When an image's own CUDA driver is used: the rule of NVIDIA's enable-cuda-compat hook.
 *
 * Its ELF note .note.cuda.fwd_compatibility is JSON with "driver" and "CUDA version". The image's driver is used:
 *
 * - with a note and both drivers' versions, if "driver" lists the host's major version and the file's version is
 *   higher;
 * - with a note otherwise, as on a Jetson, if "CUDA version" is higher than --cuda-version;
 * - with no note, if there is no --cuda-version and the file's major version is higher than the host's.
 */
#include "parse.h"

enum { VERSION_PARTS = 3 };

struct version {
  bool known;
  int64_t parts[VERSION_PARTS];
};

/* One to three numbers with dots between them. */
static struct version read_version(struct bytes input) {
  struct version version = {0};
  for (size_t i = 0; i < VERSION_PARTS; i++) {
    version.parts[i] = take_decimal(&input);
    if (version.parts[i] < 0) break;
    version.known = input.size == 0;
    if (!starts_with(input, ".")) break;
    input = rest(input, 1);
  }
  return version;
}

static bool is_newer(struct version a, struct version b) {
  for (size_t i = 0; a.known && b.known && i < VERSION_PARTS; i++) {
    if (a.parts[i] != b.parts[i]) return a.parts[i] > b.parts[i];
  }
  return false;
}

static bool lists(struct bytes array, int64_t number) {
  for (struct bytes element; (element = json_take_element(&array)).at;) {
    if (take_decimal(&element) == number && element.size == 0) return true;
  }
  return false;
}

static struct version cuda_version(struct bytes note) {
  char storage[64] = "";
  struct buffer version = BUFFER(storage);
  return read_version(json_decode(json_member(note, "cuda version"), &version) ? written(&version) : MISSING);
}

bool prefers_compat(struct bytes file, struct bytes version, struct host_versions host) {
  struct version image_driver = read_version(version), host_driver = read_version(host.driver);
  bool both_known = image_driver.known && host_driver.known;
  struct bytes note = elf_note(file, ".note.cuda.fwd_compatibility", "NVIDIA Corporation");
  if (!json_is_object(note)) return host.cuda.size == 0 && both_known && image_driver.parts[0] > host_driver.parts[0];
  if (!both_known) return is_newer(cuda_version(note), read_version(host.cuda));
  return lists(json_member(note, "driver"), host_driver.parts[0]) && is_newer(image_driver, host_driver);
}

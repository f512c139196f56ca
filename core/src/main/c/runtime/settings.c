/*
 * The settings are part of the program's file, so no lost or damaged file can change which runtime it runs.
 *
 * They are JSON in a slot of 4 KB, after the text cdigen-runtime-settings and a NUL: "version", which is 1, and the
 * components of RuntimeSettings.java. That text also tells this program from NVIDIA's.
 */
#include "runtime.h"

/* RuntimeProgram.java finds this by its signature, and writes other JSON after it. */
static char slot[4096] =
    "cdigen-runtime-settings\0"
    "{\"version\":1,\"runtimes\":[\"runc\",\"crun\"],\"table\":\"/etc/cdi/cdigen-runtime.table\","
    "\"pluginDirectories\":[\"/var/lib/kubelet/device-plugins\",\"/var/lib/rancher/k3s/agent/kubelet/device-plugins\","
    "\"/var/snap/microk8s/common/var/lib/kubelet/device-plugins\"],\"variables\":[],"
    "\"servePods\":false,\"trustPods\":false}";

/* The compiler must not assume that the slot still holds what it put there, nor make a second copy of the signature. */
static struct bytes installed_slot(void) {
  const char *at = slot;
  __asm__ volatile("" : "+r"(at) : : "memory");
  return (struct bytes){at, sizeof slot};
}

struct settings read_settings(void) {
  struct bytes all = installed_slot(), json = string_at(all, string_at(all, 0).size + 1);
  return (struct settings){.runtimes = field(json, "runtimes"),
                           .table = plain(field(json, "table")),
                           .plugin_directories = field(json, "pluginDirectories"),
                           .variables = field(json, "variables"),
                           .serve_pods = equals(field(json, "servePods"), "true"),
                           .trust_pods = equals(field(json, "trustPods"), "true")};
}

bool is_this_program(struct bytes content) {
  return starts_with(content, "\177ELF") && contains(content, installed_slot().at);
}

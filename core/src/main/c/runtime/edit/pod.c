/* Tells whether a container is a pod's, and which. A pod chooses its variables, its mounts' destinations and, under
 * CRI-O, most annotations. So any sign makes a container a pod's, and only what a pod cannot choose says which. */
#include "edit.h"

static struct bytes annotation(const struct config *config, const char *key) {
  return plain(entry(config->annotations, text(key)));
}

/* Removes the last name from a path, and returns it. */
static struct bytes take_last(struct bytes *path) {
  struct bytes name = base_name(*path);
  *path = slice(*path, 0, path->size - name.size - 1);
  return name;
}

/* Under every engine and root directory, the kubelet mounts ROOT/pods/UID/containers/NAME/ID as the termination log
 * (pkg/kubelet/kuberuntime/kuberuntime_container.go), and ROOT/pods/UID/etc-hosts. cri-dockerd leaves no other sign. */
static struct pod by_kubelet_mount(struct bytes source) {
  bool is_hosts = equals(take_last(&source), "etc-hosts");
  struct bytes container = is_hosts ? MISSING : take_last(&source);
  if (!is_hosts && !equals(take_last(&source), "containers")) return (struct pod){0};
  struct bytes uid = take_last(&source);
  if (!equals(take_last(&source), "pods")) return (struct pod){0};
  return (struct pod){.is_pod = true, .uid = uid, .container = container};
}

/* A volume's path could imitate the termination log's, so two of them name nobody. */
static struct pod by_mounts(const struct config *config) {
  struct pod pod = {0};
  size_t logs = 0;
  FOR_ELEMENTS(mount, config->mounts) {
    struct pod named = by_kubelet_mount(plain(field(mount, "source")));
    if (named.is_pod) pod.is_pod = true;
    if (!named.container.at) continue;
    pod = named;
    logs++;
  }
  if (logs > 1) pod.uid = pod.container = MISSING;
  return pod;
}

struct pod identify_pod(const struct config *config) {
  struct bytes containerd = annotation(config, "io.kubernetes.cri.container-type");
  struct bytes crio = annotation(config, "io.kubernetes.cri-o.ContainerType");
  /* podman uses CRI-O's annotation too. CRI-O writes the manager after the pod's own annotations. */
  if (equals(annotation(config, "io.container.manager"), "libpod")) crio = MISSING;
  if (!containerd.at && !crio.at) return by_mounts(config);

  struct pod pod = {.is_pod = true, .is_sandbox = equals(containerd, "sandbox") || equals(crio, "sandbox")};
  /* With the annotations of both engines, the pod wrote one set, and either could be the one. */
  if (containerd.at && crio.at) return pod;
  pod.uid = annotation(config, crio.at ? "io.kubernetes.pod.uid" : "io.kubernetes.cri.sandbox-uid");
  pod.container = annotation(config, crio.at ? "io.kubernetes.container.name" : "io.kubernetes.cri.container-name");
  /* Older releases of containerd do not write the UID. */
  if (!pod.uid.at) pod.uid = by_mounts(config).uid;
  if (!pod.container.at) pod.container = by_mounts(config).container;
  return pod;
}

static bool has_user_namespace(const struct config *config) {
  FOR_ELEMENTS(namespace, field(config->linux_part, "namespaces")) {
    if (equals(plain(field(namespace, "type")), "user")) return true;
  }
  return false;
}

/* The name alone proves nothing, since a pod may call any volume of its own device-plugins. */
static bool is_plugin_directory(struct bytes source, const struct settings *settings) {
  if (!contains(source, "/device-plugins")) return false;
  FOR_ELEMENTS(directory, settings->plugin_directories) {
    if (is_same_file(source, plain(directory))) return true;
  }
  return false;
}

bool is_node_agent(const struct config *config, const struct settings *settings) {
  struct bytes capabilities = field(field(config->process, "capabilities"), "bounding");
  if (has_string(capabilities, "CAP_SYS_ADMIN") && !has_user_namespace(config)) return true;
  FOR_ELEMENTS(mount, config->mounts) {
    if (is_plugin_directory(plain(field(mount, "source")), settings)) return true;
  }
  return false;
}

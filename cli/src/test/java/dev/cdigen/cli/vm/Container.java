package dev.cdigen.cli.vm;

/**
 * One of a pod's containers. It runs {@code probe.c} from an image that sets {@code NVIDIA_VISIBLE_DEVICES=all}.
 *
 * @param settings further members of its manifest, in YAML's flow style
 */
record Container(String name, String settings) {
    static final Container ONE_GPU = asking("one-gpu", "nvidia.com/gpu: 1");
    static final Container TWO_GPUS = asking("two-gpus", "nvidia.com/gpu: 2");
    static final Container MIG = asking("mig", "nvidia.com/mig-1g.10gb: 1");
    static final Container NO_REQUEST = new Container("no-request", "");

    /** A pod's own variable overrides the one that a device plugin sets. */
    static final Container ONE_GPU_NAMING_ALL = new Container(
            "one-gpu-naming-all", ONE_GPU.settings + ", env: [{name: NVIDIA_VISIBLE_DEVICES, value: all}]");

    /** A node agent by its capability, as DCGM exporter 4.8.2 is in its chart. */
    static final Container EXPORTER = new Container("exporter", """
            securityContext: {runAsUser: 0, allowPrivilegeEscalation: false, \
            capabilities: {add: [SYS_ADMIN], drop: [ALL]}}, \
            volumeMounts: [{name: pod-resources, mountPath: /var/lib/kubelet/pod-resources, readOnly: true}]""");

    /** A node agent by its mount, as NVIDIA's device plugin 0.20.0 is. */
    static final Container DEVICE_PLUGIN = new Container("device-plugin", """
            securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}, \
            volumeMounts: [{name: device-plugins, mountPath: /var/lib/kubelet/device-plugins}]""");

    private static Container asking(String name, String limit) {
        return new Container(name, "resources: {limits: {" + limit + "}}");
    }

    String toYaml() {
        return "{name: %s, image: \"%s\", command: [/probe], %s}".formatted(name, Imitations.IMAGE, settings);
    }
}

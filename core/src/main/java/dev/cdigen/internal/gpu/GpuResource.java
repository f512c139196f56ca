package dev.cdigen.internal.gpu;

/** How a kubelet knows GPUs. The device plugin writes these names, and the doctor reads them back. */
public final class GpuResource {
    /** What pods ask for, as with NVIDIA/k8s-device-plugin 0.20.0. It is also the kind of the spec. */
    public static final String NAME = "nvidia.com/gpu";

    /** Comes before a MIG profile, in the name of its resource. DCGM exporter 4.8.2 relies on it. */
    public static final String MIG_PREFIX = "nvidia.com/mig-";

    /** Comes between a GPU's name and a replica's number, as in that plugin. DCGM exporter 4.8.2 relies on it. */
    public static final String REPLICA_SEPARATOR = "::";

    /**
     * Where the kubelet and its plugins keep their sockets, whatever the kubelet's root directory is (k8s.io/kubelet
     * 0.36.3, {@code pkg/apis/deviceplugin/v1beta1}).
     */
    public static final String PLUGIN_DIRECTORY = "/var/lib/kubelet/device-plugins";

    public static final String KUBELET_SOCKET = "kubelet.sock";

    private GpuResource() {}
}

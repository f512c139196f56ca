package dev.cdigen.cli.plugin;

import static dev.cdigen.cli.plugin.Message.EMPTY;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.plugin.Offer;
import dev.cdigen.kubelet.GpuOffer;
import java.util.List;

/**
 * The messages of the kubelet's device plugin API. Each field number is named for its message and field in
 * k8s.io/kubelet 0.36.3, {@code pkg/apis/deviceplugin/v1beta1/api.proto}.
 */
final class Protocol {
    private static final String VERSION = "v1beta1";

    static final String REGISTER = VERSION + ".Registration/Register";
    static final String SERVICE = VERSION + ".DevicePlugin";
    static final String OPTIONS = SERVICE + "/GetDevicePluginOptions";
    static final String LIST_AND_WATCH = SERVICE + "/ListAndWatch";
    static final String ALLOCATE = SERVICE + "/Allocate";
    static final String PREFERRED_ALLOCATION = SERVICE + "/GetPreferredAllocation";

    private static final int REGISTER_VERSION = 1;
    private static final int REGISTER_ENDPOINT = 2;
    private static final int REGISTER_RESOURCE_NAME = 3;
    private static final int REGISTER_OPTIONS = 4;
    private static final int OPTIONS_PREFERRED_ALLOCATION_AVAILABLE = 2;
    private static final int LIST_DEVICES = 1;
    private static final int DEVICE_ID = 1;
    private static final int DEVICE_HEALTH = 2;
    private static final int DEVICE_TOPOLOGY = 3;
    private static final int TOPOLOGY_NODES = 1;
    private static final int NUMA_NODE_ID = 1;
    private static final int CONTAINER_REQUESTS = 1;
    private static final int CONTAINER_RESPONSES = 1;
    private static final int PREFERENCE_AVAILABLE_IDS = 1;
    private static final int PREFERENCE_MUST_INCLUDE_IDS = 2;
    private static final int PREFERENCE_SIZE = 3;
    private static final int CONTAINER_DEVICE_IDS = 1;
    private static final int CONTAINER_ANNOTATIONS = 4;
    private static final int CONTAINER_CDI_DEVICES = 5;
    private static final int CDI_DEVICE_NAME = 1;

    /** The resource's own name follows, because the kubelet keeps one value for a key, and a container may ask for two. */
    private static final String ANNOTATION_PREFIX = "cdi.k8s.io/cdigen_";

    private Protocol() {}

    static Message registration(String socketName, String resource) {
        return EMPTY.with(REGISTER_VERSION, VERSION)
                .with(REGISTER_ENDPOINT, socketName)
                .with(REGISTER_RESOURCE_NAME, resource)
                .with(REGISTER_OPTIONS, options());
    }

    static Message options() {
        return EMPTY.with(OPTIONS_PREFERRED_ALLOCATION_AVAILABLE, 1);
    }

    static Message list(List<GpuOffer.Unit> devices) {
        return EMPTY.with(LIST_DEVICES, Lists.map(devices, Protocol::device));
    }

    /** Answers an {@code AllocateRequest}, which has the device IDs that the kubelet picked for each container. */
    static Message allocation(Message request, String resource, Offer offer) {
        return EMPTY.with(
                CONTAINER_RESPONSES,
                request.messages(CONTAINER_REQUESTS).stream()
                        .map(container -> container(resource, offer.cdiNames(container.texts(CONTAINER_DEVICE_IDS))))
                        .toList());
    }

    /** Answers a {@code PreferredAllocationRequest}. */
    static Message preference(Message request, Offer offer) {
        return EMPTY.with(
                CONTAINER_RESPONSES,
                request.messages(CONTAINER_REQUESTS).stream()
                        .map(container -> offer.preferred(
                                container.texts(PREFERENCE_AVAILABLE_IDS),
                                container.texts(PREFERENCE_MUST_INCLUDE_IDS),
                                container.number(PREFERENCE_SIZE)))
                        .map(ids -> EMPTY.withTexts(CONTAINER_DEVICE_IDS, ids))
                        .toList());
    }

    private static Message device(GpuOffer.Unit offered) {
        Message device =
                EMPTY.with(DEVICE_ID, offered.id()).with(DEVICE_HEALTH, offered.healthy() ? "Healthy" : "Unhealthy");
        if (offered.numaNode().isEmpty()) {
            return device;
        }
        Message numaNode = EMPTY.with(NUMA_NODE_ID, offered.numaNode().getAsInt());
        return device.with(DEVICE_TOPOLOGY, EMPTY.with(TOPOLOGY_NODES, numaNode));
    }

    /** Sends both forms: {@code cdi_devices} needs Kubernetes 1.29 (KEP-4009) and containerd 1.7.2, and older ones take the annotation. */
    private static Message container(String resource, List<String> cdiNames) {
        String annotation = ANNOTATION_PREFIX + resource.substring(resource.indexOf('/') + 1);
        return EMPTY.withEntry(CONTAINER_ANNOTATIONS, annotation, String.join(",", cdiNames))
                .with(CONTAINER_CDI_DEVICES, Lists.map(cdiNames, name -> EMPTY.with(CDI_DEVICE_NAME, name)));
    }
}

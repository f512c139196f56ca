package dev.cdigen.cli.plugin;

import static dev.cdigen.cli.plugin.Message.EMPTY;

import dev.cdigen.kubelet.GpuOffer;
import java.util.List;

/** The names and field numbers of the kubelet's device plugin protocol. */
final class Protocol {
    private static final String VERSION = "v1beta1";

    static final String REGISTER = VERSION + ".Registration/Register";
    static final String SERVICE = VERSION + ".DevicePlugin";
    static final String OPTIONS = SERVICE + "/GetDevicePluginOptions";
    static final String LIST_AND_WATCH = SERVICE + "/ListAndWatch";
    static final String ALLOCATE = SERVICE + "/Allocate";

    private static final String ANNOTATION = "cdi.k8s.io/cdigen_gpu";

    private Protocol() {}

    static Message registration(String socketName) {
        return EMPTY.with(1, VERSION).with(2, socketName).with(3, GpuOffer.RESOURCE);
    }

    static Message list(List<GpuOffer.Unit> units) {
        return EMPTY.with(1, units.stream().map(Protocol::device).toList());
    }

    /** Answers a request that holds, for each container, the IDs that the kubelet picked. */
    static Message allocation(Message request, GpuOffer offer) {
        return EMPTY.with(
                1,
                request.messages(1).stream()
                        .map(container -> container(offer.cdiNames(container.texts(1))))
                        .toList());
    }

    private static Message device(GpuOffer.Unit unit) {
        Message device = EMPTY.with(1, unit.id()).with(2, unit.healthy() ? "Healthy" : "Unhealthy");
        if (unit.numaNode().isEmpty()) {
            return device;
        }
        Message numaNode = EMPTY.with(1, unit.numaNode().getAsInt());
        return device.with(3, EMPTY.with(1, numaNode));
    }

    /** The field needs Kubernetes 1.29 and containerd 1.7.2. Older ones take the annotation, and both is safe. */
    private static Message container(List<String> cdiNames) {
        Message annotation = EMPTY.with(1, ANNOTATION).with(2, String.join(",", cdiNames));
        return EMPTY.with(4, annotation)
                .with(5, cdiNames.stream().map(name -> EMPTY.with(1, name)).toList());
    }
}

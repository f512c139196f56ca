package dev.cdigen.internal.discover;

import dev.cdigen.discover.Mode;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.GpuReport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The channels through which GPUs of different hosts share memory over NVLink. Each is a device, named by its number.
 *
 * <p>Matches {@code pkg/nvcdi/lib-imex.go} of NVIDIA's toolkit 1.20.0.
 */
final class ImexSource implements Source {
    private static final String PREFIX = "channel";
    private static final String CHANNELS = "/dev/nvidia-caps-imex-channels/" + PREFIX + "[0-9]*";

    @Override
    public Mode mode() {
        return Mode.IMEX;
    }

    @Override
    public Kind kind() {
        return Kind.nvidia("imex-channel");
    }

    @Override
    public boolean appliesTo(HostView host) throws IOException {
        return !channels(host).isEmpty();
    }

    @Override
    public InventoryPart read(HostView host, Findings findings) throws IOException {
        SortedMap<Integer, DevNode> channels = channels(host);
        if (channels.isEmpty()) {
            throw NodeGroup.noNodes(host, CHANNELS, "load the driver with NVreg_CreateImexChannel0=1");
        }
        DeviceSelection selection = new DeviceSelection(host.options());
        List<NodeDevice> devices = new ArrayList<>();
        channels.forEach((number, node) -> {
            if (selection.takes(number.toString(), PREFIX + number)) {
                devices.add(new NodeDevice(number.toString(), List.of(node)));
            }
        });
        selection.reportUnknown(findings);
        return InventoryPart.of(devices, FileSet.EMPTY);
    }

    private static SortedMap<Integer, DevNode> channels(HostView host) throws IOException {
        SortedMap<Integer, DevNode> channels = new TreeMap<>();
        for (DevNode node : host.nodes(List.of(CHANNELS))) {
            channels.put(GpuReport.number(node.path().name().substring(PREFIX.length())), node);
        }
        return channels.tailMap(0);
    }
}

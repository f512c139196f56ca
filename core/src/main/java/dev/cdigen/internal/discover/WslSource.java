package dev.cdigen.internal.discover;

import dev.cdigen.discover.Mode;
import dev.cdigen.finding.Code;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.ContainerPath;
import java.io.IOException;
import java.util.List;

/**
 * A WSL2 host. The libraries in {@code /usr/lib/wsl/lib} are shims that load the real driver by path from Windows'
 * driver store. So the shims are made loadable by name, and the store is mounted whole. One node serves all GPUs.
 *
 * <p>The paths are those of NVIDIA's toolkit 1.20.0, in {@code pkg/nvcdi/driver-wsl.go}.
 */
final class WslSource implements Source {
    private static final String NODE = "/dev/dxg";
    private static final String SHIMS = "/usr/lib/wsl/lib";

    @Override
    public Mode mode() {
        return Mode.WSL;
    }

    @Override
    public boolean appliesTo(HostView host) throws IOException {
        return host.node(NODE).isPresent() || libcuda(host).findFile().isPresent();
    }

    @Override
    public InventoryPart read(HostView host, Findings findings) throws IOException {
        if (libcuda(host).findFile().isEmpty()) {
            throw Code.DRIVER_MISSING.refusal(
                    libcuda(host),
                    "Windows shares no NVIDIA driver with this host",
                    "install the driver on Windows, never in Linux, and restart WSL from there"
                            + Advice.paste("wsl --shutdown"));
        }
        List<DevNode> nodes = host.nodes(List.of(NODE));
        if (nodes.isEmpty()) {
            throw Code.DRIVER_MISSING.refusal(
                    host.roots().inDev(NODE),
                    "this node, by which WSL reaches every GPU, does not exist or is excluded",
                    "use WSL 2 with its own kernel, and leave gpuSupport on in .wslconfig");
        }
        DeviceSelection.requireAll(host.options(), findings);
        DriverFiles files = new DriverFiles(host, findings);
        addShims(host, files);
        RootedPath store = DriverStore.inUse(host, libcuda(host), findings);
        files.addChain(store, store.toString(), false);
        if (host.wants(store.append("nvidia-smi").path())) {
            files.addAt(ContainerPath.of("/usr/bin/nvidia-smi"), store.append("nvidia-smi"));
        }
        return InventoryPart.of(List.of(NodeDevice.all(nodes)), DriverClosure.of(host, files, findings));
    }

    private static void addShims(HostView host, DriverFiles files) throws IOException {
        RootedPath directory = host.roots().inDriver(SHIMS);
        for (String name : directory.list()) {
            RootedPath shim = directory.append(name);
            if (LibraryNames.isDriverOwn(name)
                    && host.wants(shim.path())
                    && shim.findFile().isPresent()) {
                files.addWithAliases(shim, shim.toString(), false);
            }
        }
    }

    private static RootedPath libcuda(HostView host) {
        return host.roots().inDriver(SHIMS).append(DriverLibrary.LIBCUDA);
    }
}

package dev.cdigen.discover;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.spec.Spec;
import dev.cdigen.spec.SpecFormat;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import dev.cdigen.testing.Podman;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** podman takes the specs for WSL and for the further devices, and a container has what they name. */
class OtherModesIT {
    @TempDir
    Path scratch;

    private String run(UnaryOperator<FakeHost> layout, Mode mode, String device, String script) throws IOException {
        FakeHost host = layout.apply(FakeHost.in(Files.createDirectory(scratch.resolve("host"))));
        Spec spec = Outcome.of(host, DiscoverOptions.defaults().withMode(mode)).spec();
        return Podman.in(scratch)
                .host(host)
                .file("/etc/cdi/nvidia.json", spec.text(SpecFormat.JSON))
                .run(Podman.busybox(scratch.resolve("image")), spec.kind() + "=" + device, "sh", "-c", script)
                .requireSuccess();
    }

    @Test
    void wslContainerHasTheNodeTheShimAndOnlyTheStoreInUse() throws IOException {
        assertEquals(
                "/dev/dxg /usr/lib/libcuda.so.1 " + Hosts.WSL_STORE + "/libcuda.so.1.1\n",
                run(
                        Hosts::wsl,
                        Mode.AUTO,
                        "all",
                        "echo /dev/dx? /usr/lib/libcuda.so.? /usr/lib/wsl/drivers/*/libcuda.so.1.1"));
    }

    @ParameterizedTest
    @CsvSource({
        "GDS, all, /dev/nvidia-fs0 /dev/nvidia-fs1",
        "NVSWITCH, all, /dev/nvidia-nvswitch0 /dev/nvidia-nvswitch1 /dev/nvidia-nvswitchctl",
        "IMEX, 2, /dev/nvidia-caps-imex-channels/channel2"
    })
    void containerHasOnlyTheDevicesOwnNodes(Mode mode, String device, String nodes) throws IOException {
        String script = "echo $(for node in /dev/nvidia* /dev/nvidia*/*; do [ -c $node ] && echo $node; done)";

        assertEquals(nodes + "\n", run(Hosts::hgx, mode, device, script));
    }
}

package dev.cdigen.cli.vm;

import dev.cdigen.cli.plugin.VariablePlugin;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** Puts on a {@link ClusterDisk} what a node that is run NVIDIA's way has: its tools, its runtime and its device plugin. */
final class NvidiaStandIns {
    static final String RUNTIME = "/usr/bin/nvidia-container-runtime";
    static final String PLUGIN = "nvidia-device-plugin";

    private static final String HANDLER = """
            [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.nvidia]
            runtime_type = "io.containerd.runc.v2"
            [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.nvidia.options]
            BinaryName = "%s"
            SystemdCgroup = false
            """.formatted(RUNTIME);

    /** With cdi's class cache, since an emulated processor is slow to load gRPC. */
    private static final String UNIT = """
            [Service]
            ExecStart=/bin/sh -c 'cd /opt/cdigen/lib; exec runtime/bin/java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC \\
              -XX:SharedArchiveFile=$$(echo cdi-*.jsa) -cp /opt/cdigen/lib/cdi.jar:/root/classes %s \\
              GPU-00000000 GPU-00000001'
            """.formatted(VariablePlugin.class.getName());

    private NvidiaStandIns() {}

    /** Installs only what comes with the driver, and the scripts that load it and make it fail. */
    static void installDriverTools(Disk disk) throws IOException {
        for (String script : List.of("load-driver", "add-mig-gpu", "log-as-driver", "nvidia-smi")) {
            disk.file("/usr/bin/" + script, Files.readString(Imitations.SOURCES.resolve(script)));
        }
    }

    static void install(Disk disk) throws IOException {
        installDriverTools(disk);
        disk.file(RUNTIME, Files.readString(Imitations.SOURCES.resolve("nvidia-container-runtime")));
        Files.writeString(disk.path("/etc/containerd/config.toml"), HANDLER, StandardOpenOption.APPEND);
        disk.file("/etc/systemd/system/" + PLUGIN + ".service", UNIT);
        String name = "/" + VariablePlugin.class.getName().replace('.', '/') + ".class";
        Path copy = disk.path("/root/classes" + name);
        Files.createDirectories(copy.getParent());
        try (InputStream compiled = VariablePlugin.class.getResourceAsStream(name)) {
            Files.copy(compiled, copy);
        }
    }
}

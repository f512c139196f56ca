package dev.cdigen.internal.bundle;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.generate.Loader;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.oci.Definition;
import dev.cdigen.internal.runtime.RuntimeProgram;
import dev.cdigen.internal.runtime.RuntimeSettings;
import dev.cdigen.internal.runtime.RuntimeTable;
import dev.cdigen.internal.spec.SpecFile;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.DeviceNode;
import dev.cdigen.spec.Hook;
import dev.cdigen.spec.Mount;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Adds a spec to a bundle, and makes sure that the host paths in it exist in the node. */
final class BundledSpec {
    static final String DIRECTORY = "/etc/cdi";

    /** A kind node has these on tmpfs, so a restart empties them. */
    private static final List<String> TMPFS_DIRECTORIES = List.of("/run/", "/var/run/", "/tmp/");

    private final Packer packer;
    private final Path file;
    private final SpecFile parsed;
    private final String text;
    private final Findings findings;

    BundledSpec(Packer packer, Path file, String text, Findings findings) {
        this.packer = packer;
        this.file = file;
        this.text = text;
        this.parsed = SpecFile.parse(text, file.toString());
        this.findings = findings;
    }

    Spec add(boolean jetson) throws IOException {
        findings.addAll(parsed.findings());
        Spec spec = parsed.spec().orElseThrow(() -> new CdiException(findings.toList()));
        packer.layout().add(Member.written(ContainerPath.of(DIRECTORY).append(nameInNode()), 0644, text));
        addNeeds(spec.edits());
        for (Device device : spec.devices()) {
            addNeeds(device.edits());
        }
        // The plugin's own image asks for "all".
        for (String name : jetson ? List.of("all", "tegra") : List.of("all")) {
            if (spec.devices().stream().noneMatch(device -> device.name().equals(name))) {
                unmet(
                        file,
                        "it has no device \"" + name + "\", which the device plugin asks the NVIDIA runtime for",
                        "write the spec with " + Job.GENERATE.mention());
            }
        }
        return spec;
    }

    /**
     * Adds cdigen's runtime where containerd's config expects NVIDIA's, with a table of this spec.
     *
     * @param triplet that of the driver, which is built for the node's processor
     */
    void addRuntime(String triplet, Machine host) throws IOException {
        String processor = triplet.split("-", 2)[0];
        if (!RuntimeProgram.isBuiltFor(processor)) {
            unmet(file, "cdigen's runtime is not built for " + processor, "add " + Option.TOOLKIT.mention());
            return;
        }
        RuntimeSettings settings = RuntimeSettings.DEFAULTS;
        String table = RuntimeTable.text(host, Definition.allIn(parsed));
        packer.layout().add(Member.written(ContainerPath.of(settings.table().toString()), 0644, table));
        packer.layout()
                .add(Member.written(
                        Toolkit.BIN.append(RuntimeProgram.RUNTIME), 0755, RuntimeProgram.bytes(processor, settings)));
    }

    private String nameInNode() {
        String name = String.valueOf(file.getFileName());
        return SpecFile.isReadByEngines(name)
                ? name
                : name + (text.stripLeading().startsWith("{") ? ".json" : ".yaml");
    }

    private void addNeeds(ContainerEdits edits) throws IOException {
        for (Mount mount : edits.mounts()) {
            // Anything else names a kind of file system, such as tmpfs.
            if (mount.hostPath().startsWith("/")) {
                provide(mount.hostPath(), parsed.locationOf(mount));
            }
        }
        for (Hook hook : edits.hooks()) {
            addHook(hook);
        }
        for (DeviceNode node : edits.deviceNodes()) {
            String path = node.hostPath().orElse(node.path());
            if (!path.startsWith("/dev/")) {
                unmet(
                        parsed.locationOf(node),
                        "the node has the host's devices under /dev, and nothing at " + path,
                        "generate the spec with " + Option.DEV_ROOT.with("/"));
            }
        }
    }

    private void addHook(Hook hook) throws IOException {
        String place = parsed.locationOf(hook);
        // Another program, such as a shell, must not replace the node's own.
        if (hook.path().startsWith("/") && HostPath.of(hook.path()).name().startsWith("nvidia-")) {
            provide(hook.path(), place);
        } else {
            unmet(place, "the hook " + hook.path() + " is not packed", "make sure that the node has it");
        }
        if (hook.args().stream().anyMatch(argument -> argument.endsWith("/ldconfig.real"))) {
            unmet(
                    place,
                    "the hook runs Ubuntu's ldconfig.real, which the node lacks",
                    "generate the spec without " + Option.LDCONFIG_PATH.mention() + ", or with "
                            + Option.LOADER.with(Loader.MOUNTS));
        }
    }

    private void provide(String hostPath, String place) throws IOException {
        ContainerPath path = ContainerPath.of(hostPath);
        if (NodeLayout.isFromKernel(path)) {
            return;
        }
        Optional<Resolved> source = packer.host().find(HostPath.of(hostPath));
        if (source.isEmpty()) {
            findings.add(Code.SPEC_STALE.at(
                    place, hostPath + " is not on the host, so the node would lack it", "generate the spec again"));
        } else if (source.get().status().isFile() || source.get().status().isDirectory()) {
            packer.provide(path, source.get());
            TMPFS_DIRECTORIES.stream()
                    .filter(hostPath::startsWith)
                    .forEach(directory -> unmet(
                            file,
                            "it mounts files from " + directory + ", which a node empties when it restarts",
                            "extract the bundle again after each restart"));
        } else {
            unmet(
                    place,
                    hostPath + " is a socket, a pipe or a device, which an archive cannot carry",
                    "give it to the node under extraMounts in kind's cluster config");
        }
    }

    private void unmet(Object place, String message, String fix) {
        findings.add(Code.BUNDLE_SPEC_UNMET.at(place, message, fix));
    }
}

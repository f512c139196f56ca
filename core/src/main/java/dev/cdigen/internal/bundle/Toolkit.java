package dev.cdigen.internal.bundle;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.elf.SystemDirectories;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Adds NVIDIA's runtime programs and their config to a bundle. */
record Toolkit(Packer packer, Findings findings) {
    /** Where containerd's config expects the runtime, wherever the host has it. */
    static final ContainerPath BIN = ContainerPath.of("/usr/bin");

    private static final String RUNTIME = "nvidia-container-runtime";
    private static final List<String> OTHER_PROGRAMS = List.of(
            RUNTIME + ".cdi",
            RUNTIME + ".legacy",
            RUNTIME + "-hook",
            "nvidia-cdi-hook",
            "nvidia-container-cli",
            "nvidia-ctk");
    private static final List<String> PATH =
            List.of("/usr/bin", "/usr/local/bin", "/usr/sbin", "/usr/local/sbin", "/bin");

    /** What {@code nvidia-container-cli} loads. */
    private static final List<String> LIBRARIES = List.of("libnvidia-container.so.1", "libnvidia-container-go.so.1");

    void addPrograms(String triplet) throws IOException {
        if (!addFirst(RUNTIME, PATH, BIN)) {
            findings.add(Code.TOOLKIT_MISSING.at(
                    Option.TOOLKIT,
                    RUNTIME + " is in none of " + String.join(", ", PATH),
                    "install the package nvidia-container-toolkit on the host"));
        }
        for (String program : OTHER_PROGRAMS) {
            addFirst(program, PATH, BIN);
        }
        for (String library : LIBRARIES) {
            addFirst(
                    library,
                    SystemDirectories.all(),
                    ContainerPath.of("/usr/lib").append(triplet));
        }
    }

    void addConfig(Optional<Spec> spec) throws IOException {
        HostPath path = HostPath.of(ToolkitConfig.PATH);
        ToolkitConfig config = new ToolkitConfig(packer.host().text(path).orElse(""));
        config.correctForNode();
        if (spec.isPresent()) {
            config.useSpec(spec.get().kind());
        } else if (config.isInCdiMode()) {
            findings.add(Code.TOOLKIT_NEEDS_SPEC.at(
                    path,
                    "the runtime's mode is cdi, and the bundle has no spec for it",
                    "add " + Option.BUNDLE_SPEC.mention()));
        }
        packer.layout().add(Member.written(ContainerPath.of(ToolkitConfig.PATH), 0644, config.text()));
    }

    private boolean addFirst(String name, List<String> directories, ContainerPath destination) throws IOException {
        for (String directory : directories) {
            Optional<Resolved> file =
                    packer.host().findFile(HostPath.of(directory).append(name));
            if (file.isPresent()) {
                packer.add(destination.append(name), file.get());
                return true;
            }
        }
        return false;
    }
}

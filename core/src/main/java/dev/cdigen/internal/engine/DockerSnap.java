package dev.cdigen.internal.engine;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Docker's snap, which has its own root, config and NVIDIA toolkit, and writes a spec with paths as it sees them. The paths are from the snap's source as of May 2026. */
final class DockerSnap {
    static final HostPath FILES = HostPath.of("/snap/docker/current");
    static final ProgramPath PATH = new ProgramPath(List.of(FILES.append("usr/bin"), FILES.append("bin")));

    private static final HostPath DATA = HostPath.of("/var/snap/docker/current");

    static final HostPath CONFIG = DATA.append("config/daemon.json");
    static final HostPath SPEC_DIRECTORY = DATA.append("etc/cdi");

    private DockerSnap() {}

    static boolean is(Installation installation) {
        return installation.user().isEmpty()
                && installation
                        .program()
                        .filter(program -> program.startsWith(FILES.parent()))
                        .isPresent();
    }

    /** Returns the value of {@code version} in the snap's description. */
    static String version(VisibleHost host) throws IOException {
        Matcher version = Pattern.compile("(?m)^version: *['\"]?([^'\"\\s]+)")
                .matcher(host.peekText(FILES.append("meta/snap.yaml")));
        return version.find() ? version.group(1) : "";
    }

    static List<Finding> check(Installation installation, EngineConfig config) throws IOException {
        if (installation.host().lacks(SPEC_DIRECTORY.append("nvidia.yaml"))) {
            return List.of(Code.DOCKER_SNAP_SPEC.at(
                    SPEC_DIRECTORY,
                    "the Docker snap can use only a spec of its own, and has written none",
                    "once the driver works, restart it and read its log" + Advice.asRoot("snap restart docker")
                            + Advice.asRoot("snap logs docker")));
        }
        if (!config.cdiSpecDirectories().value().contains(SPEC_DIRECTORY.toString())) {
            return List.of(Code.DOCKER_SNAP_SPEC.at(
                    config.cdiSpecDirectories().location().orElse(CONFIG.toString()),
                    "the Docker snap can use only a spec of its own, and its daemon does not read " + SPEC_DIRECTORY,
                    installation.configureAdvice() + ", and restart Docker"));
        }
        return List.of(Code.CHECK_SKIPPED.at(
                SPEC_DIRECTORY,
                "the Docker snap's own spec was not checked, as its paths hold only inside the snap",
                "try it" + Advice.paste("docker run --rm --device nvidia.com/gpu=all ubuntu nvidia-smi -L")));
    }
}

package dev.cdigen.engine.internal;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.finding.internal.Findings;
import dev.cdigen.host.internal.VisibleHost;
import dev.cdigen.toolkit.internal.NvidiaRuntime;
import java.io.IOException;
import java.util.Optional;

/** {@code docker run --gpus}, which the daemon offers only if it finds one of NVIDIA's program names as it starts. */
final class DockerGpusFlag {
    static final String KIND = "nvidia.com/gpu";

    /** The name that sends {@code --gpus} through CDI. The daemon looks it up, and never runs it. */
    private static final String CDI_HOOK = "nvidia-cdi-hook";

    private static final String INSTEAD = "use `docker run --device " + KIND + "=all`";

    private DockerGpusFlag() {}

    static Optional<Finding> check(Installation installation, ProgramPath path) throws IOException {
        VisibleHost host = installation.host();
        if (!installation.hasCdi() || !path.lacks(NvidiaRuntime.HOOK, host)) {
            return Optional.empty();
        }
        if (installation.isBefore(Docker.GPUS_BY_CDI_SINCE)) {
            return Optional.of(tooOld(installation));
        }
        return path.lacks(CDI_HOOK, host)
                ? Optional.of(Code.DOCKER_GPUS_UNAVAILABLE.at(
                        installation.name(),
                        "`docker run --gpus` fails, as no program named " + CDI_HOOK + " is on the daemon's path",
                        INSTEAD))
                : Optional.empty();
    }

    private static Finding tooOld(Installation installation) {
        return Findings.withSeverity(
                Severity.NOTE,
                Code.DOCKER_GPUS_UNAVAILABLE.at(
                        installation.name(),
                        "before 29.2, `docker run --gpus` works only through NVIDIA's toolkit",
                        INSTEAD + ", and in Compose the driver cdi"));
    }
}

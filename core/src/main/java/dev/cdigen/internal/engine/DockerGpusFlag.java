package dev.cdigen.internal.engine;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.edit.Edits;
import dev.cdigen.internal.edit.HostFiles;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import java.io.IOException;
import java.util.Optional;

/** {@code docker run --gpus}, which the daemon offers only if it finds one of NVIDIA's program names as it starts ({@code daemon/devices_nvidia_linux.go} in moby 29.7.2). */
final class DockerGpusFlag {
    static final String KIND = "nvidia.com/gpu";

    /** The name that sends {@code --gpus} through CDI. The daemon looks it up, and never runs it. */
    private static final String CDI_HOOK = "nvidia-cdi-hook";

    private static final String INSTEAD = "use `docker run --device " + KIND + "=all`";

    private static final String STAND_IN = """
            #!/bin/sh
            # Written by cdigen. Docker offers --gpus if a program of this name is on its path, and never runs it.
            echo "this is not NVIDIA's nvidia-cdi-hook, and runs no hook" >&2
            exit 1
            """;

    private DockerGpusFlag() {}

    static Optional<Finding> check(Installation installation, ProgramPath path) throws IOException {
        VisibleHost host = installation.host();
        if (!installation.hasCdi() || !path.lacks(NvidiaRuntime.HOOK, host)) {
            return Optional.empty();
        }
        if (installation.isBefore(Docker.GPUS_BY_CDI_SINCE)) {
            return Optional.of(tooOld(installation, Severity.NOTE));
        }
        return path.lacks(CDI_HOOK, host)
                ? Optional.of(Code.DOCKER_GPUS_UNAVAILABLE.at(
                        installation.name(),
                        "`docker run --gpus` fails, as no program named " + CDI_HOOK + " is on the daemon's path",
                        installation.configureAdvice() + ", or " + INSTEAD))
                : Optional.empty();
    }

    /**
     * Gives the daemon a stand-in for the name. It goes in a directory of its own at the end of that one daemon's path,
     * so that NVIDIA's program wins whenever it is installed, and nothing else can take the stand-in for it.
     *
     * @param toolkitLeaves whether NVIDIA's programs are about to be removed
     */
    static void addStandIn(Installation installation, ServiceUnit unit, boolean toolkitLeaves, Edits files)
            throws IOException {
        VisibleHost host = installation.host();
        if (installation.isBefore(Docker.GPUS_BY_CDI_SINCE)) {
            boolean worksNow = !unit.path().lacks(NvidiaRuntime.HOOK, host);
            if (toolkitLeaves || !worksNow) {
                files.report(tooOld(installation, worksNow ? Severity.WARNING : Severity.NOTE));
            }
            return;
        }
        HostPath dropIn = unit.dropInDirectory().append("zz-cdigen.conf");
        if (!toolkitLeaves
                && !unit.path().lacks(CDI_HOOK, host)
                && files.text(dropIn).isEmpty()) {
            return;
        }
        Optional<Finding> masked = new HostFiles(host.tree()).masked(dropIn);
        if (masked.isPresent()) {
            files.report(masked.get());
            return;
        }
        HostPath directory = installation
                .user()
                .map(user -> user.home().append(".local"))
                .orElse(HostPath.of("/usr/local"))
                .append("libexec/cdigen");
        String inUnit = installation.user().isPresent() ? "%h/.local/libexec/cdigen" : directory.toString();
        files.putProgram(directory.append(CDI_HOOK), STAND_IN);
        files.putOwn(
                dropIn,
                "# Written by cdigen, so that docker run --gpus goes through CDI.\n[Service]\nEnvironment=\"PATH="
                        + unit.without(dropIn).pathText() + ":" + inUnit + "\"\n");
    }

    private static Finding tooOld(Installation installation, Severity severity) {
        return Findings.withSeverity(
                severity,
                Code.DOCKER_GPUS_UNAVAILABLE.at(
                        installation.name(),
                        "before 29.2, `docker run --gpus` works only through NVIDIA's toolkit",
                        INSTEAD + ", and in Compose the driver cdi"));
    }
}

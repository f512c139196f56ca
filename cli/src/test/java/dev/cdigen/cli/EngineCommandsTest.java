package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.EngineHosts;
import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EngineCommandsTest {
    @TempDir
    Path root;

    private Run runtime(String command, String... more) {
        return Run.cdi(
                Stream.concat(Stream.of("runtime", command, "--runtime", "docker", "--root", root), Stream.of(more))
                        .toArray());
    }

    @Test
    void dockerIsConfiguredShownAndRestored() throws IOException {
        EngineHosts.docker(FakeHost.in(root), "27.5.1");
        String changed =
                "changed /etc/docker/daemon.json\nrestart docker for this to take effect: systemctl restart docker\n";

        assertEquals(3, runtime("configure", "--check").exitCode());
        assertEquals(changed, runtime("configure").out());
        assertEquals(0, runtime("configure", "--check").exitCode());
        assertEquals(new Run(0, """
                docker 27.5.1, with /etc/docker/daemon.json
                CDI enabled: true (/etc/docker/daemon.json:2)
                CDI spec directories: [/etc/cdi, /var/run/cdi] (built in)
                default runtime: runc (built in)
                runtime runc:
                  binary: runc (built in)
                """, ""), runtime("show"));
        assertTrue(runtime("show", "--json").out().contains("\"cdiEnabled\":{\"value\":true,"));
        assertEquals(new Run(0, changed.replace("changed", "removed"), ""), runtime("remove"));
        assertFalse(Files.exists(root.resolve("etc")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"--set-as-default", "--cdi.enabled=false", "--print=toml", "--containerd-version=1.7"})
    void optionForContainerdAloneIsRefusedByName(String option) throws IOException {
        EngineHosts.docker(FakeHost.in(root), "27.5.1");

        Run run = runtime("configure", option);

        assertEquals(1, run.exitCode());
        assertTrue(run.err().startsWith(option.replaceFirst("=.*", "") + ": error: "), run.err());
    }

    @Test
    void doctorPrintsGaugesAndFailsAStrictRunWithNoDriverAndNoSpec() throws IOException {
        EngineHosts.podman(FakeHost.in(root), "5.4.2");

        Run run = Run.cdi("doctor", "--root", root, "--strict", "--prometheus");

        assertEquals(1, run.exitCode());
        assertEquals("""
                # HELP cdigen_healthy Whether the doctor passed the host.
                # TYPE cdigen_healthy gauge
                cdigen_healthy 0
                # HELP cdigen_gpus GPUs that the driver has in working order.
                # TYPE cdigen_gpus gauge
                cdigen_gpus 0
                # HELP cdigen_devices CDI devices that the specs define.
                # TYPE cdigen_devices gauge
                cdigen_devices 0
                # HELP cdigen_engine_info The engines that were examined.
                # TYPE cdigen_engine_info gauge
                cdigen_engine_info{engine="podman:5.4.2"} 1
                # HELP cdigen_findings The doctor's findings, by code.
                # TYPE cdigen_findings gauge
                cdigen_findings{code="check-skipped",severity="note"} 1
                cdigen_findings{code="spec-none",severity="warning"} 1
                """, run.out());
        assertEquals(
                2, Run.cdi("doctor", "--root", root, "--prometheus", "--json").exitCode());
    }

    @Test
    void containerdIsConfiguredAndShownAlikeHoweverItIsNamed() throws IOException {
        FakeHost.in(root).file("/etc/containerd/config.toml", "version = 2\n");
        for (String command : List.of(
                "configure --dry-run", "configure --plain-runc --dry-run", "configure --print toml", "show --json")) {
            List<Run> runs = Stream.of(
                            "--containerd-version 1.7.24",
                            "--runtime containerd:1.7.24",
                            "--runtime Containerd:v1.7.24~ds1")
                    .map(name -> Run.cdi(Stream.concat(
                                    Stream.of(("runtime " + command + " " + name + " --root").split(" ")),
                                    Stream.of(root))
                            .toArray()))
                    .distinct()
                    .toList();

            assertEquals(1, runs.size(), runs::toString);
            assertEquals(0, runs.get(0).exitCode(), runs::toString);
        }
        assertEquals(
                2,
                Run.cdi("runtime", "show", "--root", root, "--runtime", "containerd:2.1", "--containerd-version", "1.7")
                        .exitCode());
    }
}

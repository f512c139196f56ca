package dev.cdigen.cli;

import static dev.cdigen.testing.EngineHosts.DAEMON_JSON;
import static dev.cdigen.testing.EngineHosts.DOCKER_UNDER_NVIDIA;
import static dev.cdigen.testing.EngineHosts.NVIDIA_RUNTIME;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.internal.host.HostPath;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.SpecFormat;
import dev.cdigen.testing.EngineHosts;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeElf;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the command that a finding prints, through a shell, on a host with real device nodes. Needs root to make them. */
class DoctorFixesIT {
    private static final String SPEC = "/etc/cdi/nvidia.json";
    private static final String CONFIG = "/etc/containerd/config.toml";
    private static final Pattern COMMAND = Pattern.compile("cdi (?:generate|runtime|setup) .*");

    @TempDir
    Path root;

    private FakeHost host() throws IOException {
        FakeHost host = Hosts.gpu(Hosts.debian(FakeHost.in(root)), "NVIDIA L4", "0000:5e:00.0", 1);
        for (HostPath node : host.specialFiles().keySet()) {
            Files.delete(Path.of(root + node.toString()));
            Exec.run("mknod", "-m", "666", root + node.toString(), "c", 1, 5).requireSuccess();
        }
        return host;
    }

    private FakeHost hostWithSpec(String... options) throws IOException {
        FakeHost host = host();
        succeed(Stream.concat(Stream.of("generate", "--output", SPEC), Stream.of(options))
                .toList());
        return host;
    }

    @Test
    void missingSpec() throws IOException {
        host().file("/srv/it's *", "");
        assertCures("spec-missing", "--mount", "/srv/it's *");
        assertTrue(Files.readString(Path.of(root + SPEC)).contains("/srv/it's *"));
    }

    @Test
    void dockerOnAHostThatWasNeverSetUp() throws IOException {
        EngineHosts.docker(host(), "26.1.5");
        assertCures("docker-cdi-off");
    }

    @Test
    void containerdOnAHostThatWasNeverSetUp() throws IOException {
        EngineHosts.containerd(host(), "1.7.24").file(CONFIG, "version = 2\n");
        assertCures("containerd-cdi-off");
    }

    @Test
    void missingSpecOfNvidiasRuntime() throws IOException {
        EngineHosts.docker(host(), "29.2.0")
                .script(NVIDIA_RUNTIME, "")
                .file(DAEMON_JSON, DOCKER_UNDER_NVIDIA)
                .file("/etc/nvidia-container-runtime/config.toml", "nvidia-container-runtime.mode = 'cdi'");
        assertCures("spec-missing");
    }

    @ParameterizedTest
    @ValueSource(strings = {"mounts", "hooks", "env", "merge"})
    void staleSpecWhichKeepsItsLoaderAndItsOneGpu(String loader) throws IOException {
        hostWithSpec("--loader", loader, "--device-id", "0").remove("/usr/bin/nvidia-smi");

        assertCures("spec-stale");

        String spec = Files.readString(Path.of(root + SPEC));
        assertFalse(spec.contains("/dev/nvidia1"), spec);
        assertEquals(loader.equals("hooks"), spec.contains("update-ldcache"), spec);
        assertEquals(loader.equals("env"), spec.contains("LD_LIBRARY_PATH"), spec);
        assertEquals(loader.equals("merge"), spec.contains("/var/lib/cdigen"), spec);
    }

    @ParameterizedTest
    @CsvSource({
        "--loader hooks --nvidia-cdi-hook-path /opt/nvidia-ctk --ldconfig-path /opt/ldconfig",
        "--loader merge --prepared-dir /srv/prepared",
        "--compat32",
        "--device-id none",
        "--mode management --loader hooks"
    })
    void staleSpecIsWrittenAsItsOwnOptionsWould(String options) throws IOException {
        FakeHost host = host().script("/opt/nvidia-ctk", "").script("/opt/ldconfig", "");
        Hosts.desktopLibraries(host, "/usr/lib32", FakeElf::i386);
        List<String> generate = new ArrayList<>(List.of(("generate --output " + SPEC + " " + options).split(" ")));
        succeed(generate);
        host.remove("/usr/bin/nvidia-smi");

        assertCures("spec-stale");

        generate.add("--check");
        succeed(generate);
    }

    @Test
    void gpuThatWasMeantToBeOffered() throws IOException {
        hostWithSpec("--device-id", "0");
        assertCures("spec-stale", "--device-id", "all");
    }

    @Test
    void specThatIsTooNew() throws IOException {
        FakeHost host = host();
        Exec.run("chmod", "660", root + "/dev/nvidia0").requireSuccess();
        Exec.run("chgrp", "44", root + "/dev/nvidia0").requireSuccess();
        succeed(List.of("generate", "--output", SPEC, "--cdi-version", "0.7.0"));
        EngineHosts.podman(host, "4.9.3");
        assertCures("spec-version");
    }

    @Test
    void specThatIsTooNewForNamesThatStartWithADigit() throws IOException {
        EngineHosts.podman(hostWithSpec(), "4.2.0");
        assertCures("spec-version");
    }

    @Test
    void rootIsNotToWriteInAUsersHome() throws IOException {
        EngineHosts.rootlessDocker(FakeHost.in(root));
        Exec.run("chown", "-R", "1000", root + "/home/alice").requireSuccess();

        Run run = onHost(List.of("runtime", "configure", "--runtime", "docker@alice:27.5.1"));

        assertTrue(run.err().endsWith("run this as that user, without sudo [engine-edit-refused]\n"), run.err());
        assertFalse(Files.exists(root.resolve("home/alice/.config/docker")));
    }

    @Test
    void hookThatIsGone() throws IOException {
        hostWithSpec("--loader", "hooks").remove("/usr/bin/nvidia-cdi-hook");
        assertCures("hook-unusable");
    }

    @ParameterizedTest
    @CsvSource({
        "libcuda.so, spec-incomplete",
        "libnvidia-glsi, dependency-left-out",
        "nvidia.icd, manifest-left-out",
        "libnvidia-opencl, manifest-without-library"
    })
    void specThatLacksAFile(String name, String code) throws IOException {
        Spec whole = Outcome.of(host()).spec();
        ContainerEdits.Builder edits = ContainerEdits.builder();
        whole.edits().deviceNodes().forEach(edits::addDeviceNode);
        whole.edits().mounts().stream()
                .filter(mount -> !mount.hostPath().contains(name))
                .forEach(edits::addMount);
        Spec.Builder lacking = Spec.builder(whole.kind()).edits(edits.build());
        whole.devices().forEach(lacking::addDevice);
        FakeHost.in(root).file(SPEC, lacking.build().text(SpecFormat.JSON));
        assertCures(code);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            docker:26.1.5       | docker-cdi-off          | /etc/docker/daemon.json | {}
            docker@alice:28.1.1 | docker-cdi-off          | /etc/docker/daemon.json | {}
            docker:29.2.0       | docker-gpus-unavailable | /usr/bin/nvidia-cdi-hook | not a program
            docker:28.2.0       | spec-dir-unscanned      | /etc/docker/daemon.json | {"cdi-spec-dirs": ["/opt/cdi"]}
            podman:5.8.2        | spec-dir-unscanned      | /etc/containers/containers.conf | engine.cdi_spec_dirs = []
            cri-o:1.33.3        | spec-dir-unscanned      | /etc/crio/crio.conf | crio.runtime.cdi_spec_dirs = []
            containerd:1.7.24   | containerd-cdi-off      | /etc/containerd/config.toml | version = 2
            containerd:2.1.0    | containerd-cri-disabled | /etc/containerd/config.toml | disabled_plugins = ["cri"]
            """)
    void engineSetting(String engine, String code, String file, String text) throws IOException {
        EngineHosts.rootlessDocker(hostWithSpec()).script(NVIDIA_RUNTIME, "").file(file, text);
        assertCures(code, "--engine", engine);
    }

    @Test
    void containerdThatHasNoConfig() throws IOException {
        EngineHosts.containerd(hostWithSpec(), "1.7.24");

        assertCures("containerd-cdi-off");
    }

    @Test
    void containerdConfigElsewhere() throws IOException {
        hostWithSpec().file("/srv/a b.toml", "version = 2\n");
        assertCures("containerd-cdi-off", "--config", "/srv/a b.toml");
        assertFalse(Files.exists(Path.of(root + CONFIG)));
    }

    @Test
    void runtimeThatNoPodSelects() throws IOException {
        hostWithSpec().script(NVIDIA_RUNTIME, "");
        succeed(List.of("runtime", "configure"));
        assertCures("runtime-unselected");
    }

    @Test
    void dockerWhoseDefaultRuntimeWasUninstalled() throws IOException {
        EngineHosts.docker(hostWithSpec(), "28.5.2").file(DAEMON_JSON, DOCKER_UNDER_NVIDIA);
        assertCures("runtime-file-missing");
    }

    @Test
    void dockerSnap() throws IOException {
        EngineHosts.dockerSnap(host(), "29.3.1");
        assertCures("docker-snap-spec");
    }

    private void assertCures(String code, String... options) throws IOException {
        List<String> doctor = Stream.concat(Stream.of("doctor", "--strict"), Stream.of(options))
                .toList();
        String before = onHost(doctor).err();
        String tag = " [" + code + "]";
        String line = before.lines()
                .dropWhile(finding -> !finding.endsWith(tag))
                .skip(1)
                .findFirst()
                .orElse("");
        Matcher command = COMMAND.matcher(line);
        assertTrue(command.find(), before);

        assertTrue(command.group().contains(" --root " + root), line);
        Run fix = Run.cdi(Exec.run("sh", "-c", "cdi() { printf '%s\\n' \"$@\"; }; " + command.group())
                .requireSuccess()
                .lines()
                .toArray());
        assertEquals(0, fix.exitCode(), line + "\n" + fix.err());

        Run after = onHost(doctor);
        assertEquals(0, after.exitCode(), after.err());
        assertFalse(after.err().contains(tag), after.err());
    }

    private void succeed(List<String> words) {
        Run run = onHost(words);
        assertEquals(0, run.exitCode(), words + "\n" + run.err());
    }

    /** Runs a command as if on the imitation host. Only {@code --output} is a path that {@code --root} does not move. */
    private Run onHost(List<String> words) {
        List<String> all = new ArrayList<>(words);
        int output = all.indexOf("--output") + 1;
        if (output > 0) {
            all.set(output, root + all.get(output));
        }
        all.addAll(List.of("--root", root.toString()));
        return Run.cdi(all.toArray());
    }
}

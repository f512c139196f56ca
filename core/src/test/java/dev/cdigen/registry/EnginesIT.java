package dev.cdigen.registry;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.finding.CdiException;
import dev.cdigen.host.Host;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.SpecCase;
import dev.cdigen.spec.SpecFormat;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Podman;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Real podman judges the reader and the registry, and real runc judges what is injected. */
class EnginesIT {
    /** Debian 12's podman has a library from before these rules. */
    private static final Set<String> NEWER_THAN_PODMAN = Set.of(
            "version-with-v.yaml",
            "version-below-floor.yaml",
            "version-below-digit-name.yaml",
            "no-permissions.yaml",
            "rdt-of-older-engines.yaml");
    /** These crash podman, and so would hide its verdict on the rest. */
    private static final Set<String> FATAL = Set.of("kind-of-one-letter.yaml", "null-mount.yaml");

    private static final Pattern DEVICE_NAME = Pattern.compile("- name: ([\\w.:]+)\n");

    private final FakeHost host = FakeHost.create();
    private final Podman podman;
    private final Path scratch;
    private final Path rootfs;

    EnginesIT(@TempDir Path scratch) throws IOException {
        this.scratch = scratch;
        podman = Podman.in(scratch);
        rootfs = Podman.busybox(scratch.resolve("rootfs"));
    }

    @Test
    void podmanResolvesExactlyTheDevicesThatAreListed() throws IOException {
        Set<String> asked = new TreeSet<>();
        for (SpecCase sample : SpecCase.all()) {
            if (!NEWER_THAN_PODMAN.contains(sample.name()) && !FATAL.contains(sample.name())) {
                install("/etc/cdi/" + sample.name(), sample.text().replace("example.com", sample.name()));
                Matcher name = DEVICE_NAME.matcher(sample.text());
                asked.add(sample.name() + "/gpu=" + (name.find() ? name.group(1) : "gpu"));
            }
        }
        install("/etc/cdi/a.yaml", Specs.yaml("a", "alone", "twice", "twice-and-later"));
        install("/etc/cdi/b.yaml", Specs.yaml("b", "twice", "twice-and-later"));
        install("/var/run/cdi/c.yaml", Specs.yaml("c", "twice-and-later"));
        install("/etc/cdi/d.yml", Specs.yaml("d", "short-suffix"));
        install("/etc/cdi/sub/e.yaml", Specs.yaml("e", "nested"));
        Stream.of("alone", "twice", "twice-and-later", "short-suffix", "nested")
                .forEach(name -> asked.add("example.com/gpu=" + name));
        List<String> listed = Registry.read(host).deviceNames();
        asked.addAll(listed);

        // One device to a run, because podman calls them all unresolvable if one is.
        List<String> resolved = new ArrayList<>();
        for (String name : asked) {
            Exec run = podman.run(rootfs, name, "true");
            if (!run.err().contains("unresolvable CDI devices")) {
                assertEquals(
                        name.equals("unusable-edits.yaml/gpu=other"), run.exitCode() != 0, () -> name + ": " + run);
                resolved.add(name);
            }
        }

        assertEquals(listed, resolved);
        assertTrue(
                resolved.contains("name-010.yaml/gpu=8") && asked.contains("name-010.yaml/gpu=010"), asked::toString);
    }

    @Test
    void whatCrashesPodmanIsInvalid() throws IOException {
        List<SpecCase> fatal = SpecCase.all().stream()
                .filter(sample -> FATAL.contains(sample.name()))
                .toList();
        assertEquals(FATAL.size(), fatal.size());
        for (SpecCase sample : fatal) {
            Exec run = Podman.in(scratch)
                    .file("/etc/cdi/a.yaml", sample.text())
                    .run(rootfs, "example.com/gpu=gpu", "true");

            assertTrue(run.err().contains("panic: runtime error"), run::err);
            assertThrows(CdiException.class, () -> Spec.parse(sample.text(), sample.name()));
        }
    }

    @ParameterizedTest
    @EnumSource
    void podmanTakesTheLaterDirectoryAndGetsOurTextIntact(SpecFormat format) throws IOException {
        String awkward = "no: 010 # \"a\\/b' \t\u007F\u0085\u2028\uFFFD é😀\n$x";
        install("/etc/cdi/a.yaml", Specs.yaml("shadowed", "010"));
        install(
                "/var/run/cdi/a." + format.name().toLowerCase(Locale.ROOT),
                Specs.defining(awkward, "010").text(format));

        assertEquals(
                awkward,
                podman.run(rootfs, "example.com/gpu=010", "sh", "-c", "printf %s \"$FROM\"")
                        .requireSuccess());
        assertEquals(
                Optional.of(Specs.defining(awkward, "010")), Registry.read(host).specOf("example.com/gpu=010"));
    }

    @Test
    void runcRunsWhatWasInjected() throws IOException {
        Path specs = Files.createDirectory(scratch.resolve("cdi"));
        Path library = Files.writeString(scratch.resolve("libgpu.so"), "library\n");
        Path mark = scratch.resolve("hook-ran");
        Files.writeString(specs.resolve("gpu.yaml"), Specs.withEdits("""
                env: [GPU=yes], additionalGids: [44], deviceNodes: [{path: /dev/gpu0, hostPath: /dev/zero}],
                  mounts: [{hostPath: %s, containerPath: /usr/lib/libgpu.so, options: [ro, bind]}],
                  hooks: [{hookName: createRuntime, path: /bin/sh, args: [sh, -c, 'echo ran >%s']}]""".formatted(library, mark)));
        String config = """
                {"ociVersion": "1.0.2", "root": {"path": "rootfs"}, "com.example.unknown": 1,
                 "process": {"cwd": "/", "user": {"uid": 1000, "gid": 1000}, "env": ["PATH=/bin", "GPU=no"], "args": ["sh", "-c",
                   "echo $GPU; cat /usr/lib/libgpu.so; stat -c '%t:%T %u' /dev/gpu0; busybox head -c 3 /dev/gpu0 | busybox wc -c; id -G"]},
                 "mounts": [{"destination": "/proc", "type": "proc", "source": "proc"}, {"destination": "/dev", "type": "tmpfs", "source": "tmpfs"}],
                 "linux": {"namespaces": [{"type": "pid"}, {"type": "mount"}, {"type": "network"}]}}
                """;
        Registry registry = Registry.read(Host.local(), List.of(specs.toString()));
        Files.writeString(
                scratch.resolve("config.json"), registry.inject(config, "config.json", List.of("example.com/gpu=gpu")));

        Exec run = Exec.run(
                "unshare",
                "--mount",
                "runc",
                "--root",
                scratch.resolve("state"),
                "run",
                "--bundle",
                scratch,
                scratch.getFileName());

        assertEquals("yes\nlibrary\n1:5 1000\n3\n1000 44\n", run.requireSuccess());
        assertEquals("ran\n", Files.readString(mark));
    }

    private void install(String path, String text) throws IOException {
        host.file(path, text);
        podman.file(path, text);
    }
}

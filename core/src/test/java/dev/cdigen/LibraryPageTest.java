package dev.cdigen;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.engine.EngineSettings;
import dev.cdigen.host.Host;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.Mount;
import dev.cdigen.spec.Spec;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.Golden;
import dev.cdigen.testing.Page;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the two programs that open the library's page. {@code ExamplesIT} runs its other calls, which need root. */
class LibraryPageTest {
    private static final Page PAGE = new Page("library.md");

    @TempDir
    private Path work;

    @Test
    void firstProgramWritesASpecOfItsOwnList() throws IOException {
        run(PAGE.blocks("java").get(0), "snapshot", Golden.DIRECTORY.resolve("jetson-orin/host.json"));

        Spec spec = Spec.read(work.resolve("nvidia.json"));
        assertEquals(
                Set.of("0", "all", "tegra"),
                spec.devices().stream().map(Device::name).collect(Collectors.toSet()));
        List<String> mounted =
                spec.edits().mounts().stream().map(Mount::hostPath).toList();
        assertTrue(mounted.contains("/usr/lib/aarch64-linux-gnu/nvidia/libcuda.so.1.1"), mounted::toString);
        assertTrue(mounted.stream().noneMatch(path -> path.contains("libnvv4l2")), "only the stock list has that");
    }

    @Test
    void secondProgramPrintsTheSectionShownAndAddsTheRuntime() throws IOException {
        Files.writeString(
                Files.createDirectories(work.resolve("etc/containerd")).resolve("config.toml"), "version = 3\n");

        String printed = run(PAGE.blocks("java").get(1), "under", work);

        assertEquals(PAGE.blocks("toml").get(0) + Cdi.runtimeClass("nvidia").toYaml(), printed);
        EngineSettings settings = Cdi.containerd(Host.under(work)).show();
        assertEquals("runc", settings.defaultRuntime().value());
        assertTrue(
                settings.runtimes().stream().anyMatch(runtime -> runtime.name().equals("nvidia")));
    }

    /** Runs a program as written, but with another factory of {@link Host}, and returns what it prints. */
    private String run(String program, String factory, Path host) throws IOException {
        assertTrue(program.contains("Host.local()"), program);
        Path source = Files.writeString(
                work.resolve("Example.java"),
                program.replace("Host.local()", "Host." + factory + "(java.nio.file.Path.of(args[0]))"));
        return Exec.run(new ProcessBuilder(
                                Path.of(System.getProperty("java.home"), "bin", "java")
                                        .toString(),
                                "-XX:TieredStopAtLevel=1",
                                "-cp",
                                System.getProperty("java.class.path"),
                                source.toString(),
                                host.toString())
                        .directory(work.toFile()))
                .requireSuccess();
    }
}

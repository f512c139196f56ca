package dev.cdigen.cli.shipping;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a fresh clone builds and installs. */
@Tag("slow")
class MavenIT {
    private static final String CORE = "core/target/cdigen-core-" + Dist.VERSION;

    @TempDir
    static Path work;

    private static Clone installed;

    @BeforeAll
    static void install() throws IOException {
        installed = Clone.into(work.resolve("first clone"), Clone.newRepository(work.resolve("repository")));
        installed.build("-Pdist,jlink install").requireSuccess();
    }

    @Test
    void launcherBuildsAndRunsAFreshClone() throws IOException {
        Path cdi = another("launched").root().resolve("cli/cdi");

        assertEquals(new Exec(0, Dist.VERSION_RUN.out(), "cdi: building\n"), Exec.run(cdi, "--version"));
        assertEquals(Dist.VERSION_RUN, Exec.run(cdi, "--version"));
        assertEquals(
                Dist.jetsonSpec(),
                Exec.run(
                                "env",
                                "-C",
                                work,
                                cdi,
                                "generate",
                                "--snapshot",
                                "launched/golden-specs/jetson-orin/host.json")
                        .requireSuccess());
    }

    @Test
    void anotherCloneGivesTheSameBytes() throws IOException {
        Clone second = another("second");
        second.build("-Pdist package").requireSuccess();

        List<String> jars = List.of(CORE + ".jar", CORE + "-sources.jar", CORE + "-javadoc.jar", "cli/target/cdi.jar");
        for (String file : Lists.concat(jars, Lists.map(Dist.PACKAGES, path -> "cli/target/" + path.getFileName()))) {
            assertEquals(
                    -1,
                    Files.mismatch(installed.root().resolve(file), second.root().resolve(file)),
                    file);
        }
    }

    @Test
    void javadocCoversTheExportedPackagesOnly() throws IOException {
        Path jars = installed.repository().resolve("dev/cdigen/cdigen-core/" + Dist.VERSION);
        String name = "cdigen-core-" + Dist.VERSION;
        List<String> exported =
                ModuleFinder.of(jars.resolve(name + ".jar"))
                        .find("dev.cdigen")
                        .orElseThrow()
                        .descriptor()
                        .exports()
                        .stream()
                        .map(export -> "dev.cdigen/" + export.source().replace('.', '/') + "/package-summary.html")
                        .sorted()
                        .toList();

        assertEquals(exported, entries(jars.resolve(name + "-javadoc.jar"), "/package-summary.html"));
        assertEquals(List.of("dev/cdigen/Cdi.java"), entries(jars.resolve(name + "-sources.jar"), "/Cdi.java"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anotherProjectUsesTheModule(boolean withCompress, @TempDir Path project) throws IOException {
        Exec.run("cp", "-rT", Project.ROOT.resolve("cli/src/test/consumer"), project)
                .requireSuccess();
        Files.copy(Dist.JETSON, project.resolve("host.json"));
        FakeHost node = Hosts.jetsonOrin(FakeHost.in(Files.createDirectory(project.resolve("host"))))
                .file("/etc/containerd/config.toml", "version = 2\n");
        Exec.run("sh", "-ec", BootedMachine.installing(node, project + "/node")).requireSuccess();

        String profile = withCompress ? " -Pcompress" : "";
        installed
                .maven(project, "compile exec:exec -Dcdigen.version=" + Dist.VERSION + profile)
                .requireSuccess();

        assertEquals(
                "module dev.cdigen\npicocli: false\nbundle: " + (withCompress ? "written\n" : "unsupported\n"),
                Files.readString(project.resolve("printed.txt")));
        assertEquals(-1, Files.mismatch(Dist.JETSON.resolveSibling("mounts.yaml"), project.resolve("nvidia.yaml")));
        assertTrue(Files.readString(project.resolve("node/etc/containerd/config.toml"))
                .contains("default_runtime_name = \"nvidia\""));
    }

    /** The jar of 0.1.0 stands in for a build that has lost what 0.2.0 added, so nothing is compiled. */
    @Test
    void apiCheckFailsOnADocumentedMethodThatIsGone() throws IOException {
        Path releases = Project.TOOLS.resolve("releases");

        Exec check = installed.build("-pl core jar:jar japicmp:cmp@release-0.2.0 -Dapi.releases=" + releases
                + " -Dapi.jar=" + releases.resolve("cdigen-core-0.1.0.jar"));

        assertEquals(1, check.exitCode());
        assertTrue(check.out().contains("dev.cdigen.Cdi.setup(dev.cdigen.host.Host):METHOD_REMOVED"), check.out());
    }

    @Test
    void archiveWithARuntimeNeedsNoOtherJava(@TempDir Path scratch) throws IOException {
        String name = "cdigen-" + Dist.VERSION + "-linux-" + System.getProperty("os.arch") + ".tar.gz";
        Dist.unpack(installed.root().resolve("cli/target/" + name), scratch.resolve("cdigen"));
        FakeHost host = Hosts.multiGpuMig(FakeHost.in(Files.createDirectory(scratch.resolve("host"))));
        FakeHost.in(scratch)
                .file("/-L", Hosts.MIG_LIST)
                .file("/-q", Hosts.MIG_XML)
                .script("/nvidia-smi", "#!/bin/sh\ncat \"${0%/*}/$1\"\n");
        String script = BootedMachine.installing(host, scratch + "/root") + """
                mount -t tmpfs tmpfs /usr/lib/jvm
                export JAVA_HOME=/nowhere
                cdigen/lib/runtime/bin/java -Xshare:on -XX:+UseSerialGC -version
                # Damage to the runtime's own cache is passed over.
                dd if=/dev/zero of=cdigen/lib/runtime/lib/server/classes.jsa bs=4k seek=300 count=500 conv=notrunc
                cdigen/bin/cdi --version >&2
                cdigen/lib/cache-classes >&2
                cdigen/bin/cdi runtime configure --root root >&2
                cdigen/bin/cdi generate --root root --nvidia-smi nvidia-smi --output specs/nvidia.yaml >&2
                cdigen/bin/cdi kubernetes bundle --root root --nvidia-smi nvidia-smi --output driver.tar >&2
                cdigen/bin/cdi list --spec-dir specs
                """;

        String devices = Exec.run("env", "-C", scratch, "unshare", "--mount", "sh", "-ec", script)
                .requireSuccess();

        assertTrue(devices.contains("nvidia.com/gpu=2:1\n"), devices);
    }

    private static Clone another(String name) throws IOException {
        return Clone.into(work.resolve(name), installed.repository());
    }

    private static List<String> entries(Path jar, String ending) throws IOException {
        return Exec.run("jar", "tf", jar)
                .requireSuccess()
                .lines()
                .filter(entry -> entry.endsWith(ending))
                .sorted()
                .toList();
    }
}

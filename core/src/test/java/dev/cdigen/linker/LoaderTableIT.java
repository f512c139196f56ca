package dev.cdigen.linker;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.finding.Finding;
import dev.cdigen.generate.Loader;
import dev.cdigen.spec.Spec;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the quick lane's cells of the {@link LoaderTable}, and the cases that the table has no row for. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@SuppressWarnings("NullAway.Init")
class LoaderTableIT {
    private Rig rig;
    private LoaderTable table;

    @BeforeAll
    void build(@TempDir Path scratch) throws IOException {
        rig = new Rig(scratch);
        table = new LoaderTable(rig);
    }

    static Stream<LoaderTable.Cell> cells() {
        return LoaderTable.cells().stream().filter(LoaderTable.Cell::isQuick);
    }

    @ParameterizedTest
    @MethodSource("cells")
    void outcomeIsAsDocumented(LoaderTable.Cell cell) throws IOException {
        table.assertDocumented(cell);
    }

    static Stream<LoaderTable.Move> moves() {
        return LoaderTable.moves().stream().filter(LoaderTable.Move::isQuick);
    }

    @ParameterizedTest
    @MethodSource("moves")
    void aMoveIsAsDocumented(LoaderTable.Move move) throws IOException {
        table.assertDocumented(move);
    }

    @ParameterizedTest
    @CsvSource({"DEBIAN, MOUNTS", "UBI, MOUNTS", "CENTOS_7, MOUNTS", "DISTROLESS, MOUNTS", "UBI, MERGE"})
    void nvidiaSmiFromTheNixStoreRunsInAnyGlibcImage(LiveImage image, Loader loader) throws IOException {
        FakeHost host = table.host(LiveHost.NIXOS);
        Spec spec = LiveHost.NIXOS.generate(host, loader);
        String[] command = {"nvidia-smi", LiveHost.NODE, "libcuda.so.1"};

        Exec run = rig.exec(host, spec, table.image(image), "runc", image.option(), command);

        assertTrue(run.requireSuccess().contains("libcuda.so.1 says=the host's\n"), run.out() + run.err());
    }

    @ParameterizedTest
    @EnumSource(names = {"DEBIAN", "CENTOS_7"})
    void aCacheThatCannotBeMergedIsLeftAloneAndTheDriverIsStillFound(LiveImage image) throws IOException {
        FakeHost host = table.host(LiveHost.JETSON);
        Path root = rig.image(image);
        FakeHost.in(root).file("/etc/ld.so.cache", "damaged");

        Rig.Result result = rig.run(host, LiveHost.JETSON.generate(host, Loader.MERGE), image, root, "runc");

        assertEquals(Outcome.OK, result.outcome());
        assertEquals("", result.cached());
        assertEquals(
                List.of("image-cache-unmerged"),
                result.prediction().findings().stream().map(Finding::code).toList());
    }

    @Test
    void aLibraryThatTheImageNeverCachedLoadsUnderMerge() throws IOException {
        FakeHost host = table.host(LiveHost.DEBIAN);
        Path root = rig.image(LiveImage.UBI);
        Files.delete(root.resolve("usr/lib64/" + LiveImage.OWN));
        Files.delete(root.resolve("etc/ld.so.cache"));

        Rig.Result result = rig.run(host, LiveHost.DEBIAN.generate(host, Loader.MERGE), LiveImage.UBI, root, "runc");

        assertTrue(
                result.run().out().contains(LiveImage.OWN + "=/opt/app/lib/"),
                result.run().out());
    }

    @ParameterizedTest
    @ValueSource(strings = {"runc", "crun"})
    void mergeServesRemappedUsers(String runtime) throws IOException {
        FakeHost host = table.host(LiveHost.DEBIAN);
        Spec spec = LiveHost.DEBIAN.generate(host, Loader.MERGE);
        Path root = rig.image(LiveImage.DEBIAN);
        Exec.run("chown", "-hR", "200000:200000", root).requireSuccess();

        Exec run = rig.exec(host, spec, root, runtime, "--uidmap=0:200000:65536", "/probe", LiveHost.NODE);

        assertTrue(run.out().contains("cached=/usr/lib/cdi-nvidia/libcuda.so.1"), run.out() + run.err());
    }

    @Test
    void aStubOnTheLibraryPathBeatsTheMergedCache() throws IOException {
        FakeHost host = table.host(LiveHost.DEBIAN);
        Path root = rig.image(LiveImage.CACHED_STUB);
        FakeHost.in(root).link("/srv/lib/libcuda.so.1", "/opt/app/lib/libcuda.so.1");

        Rig.Result result =
                rig.run(host, LiveHost.DEBIAN.generate(host, Loader.MERGE), LiveImage.OWN_LIBRARY_PATH, root, "runc");

        assertEquals(Outcome.STALE, result.outcome());
    }

    @ParameterizedTest
    @ValueSource(strings = {"nvidia/libcuda.so.1.1", "nvidia/libcuda.so", "libcuda.so"})
    void aJetsonsListedPathLoadsTheDriverUnderMerge(String listed) throws IOException {
        FakeHost host = table.host(LiveHost.JETSON);
        Spec spec = LiveHost.JETSON.generate(host, Loader.MERGE);
        String path = Roots.TRIPLET + "/" + listed;

        Exec run = rig.exec(host, spec, table.image(LiveImage.UBI), "crun", "--quiet", "/probe", LiveHost.NODE, path);

        assertTrue(run.requireSuccess().contains(path + " says=the host's\n"), run.out() + run.err());
    }
}

package dev.cdigen.linker;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.finding.Finding;
import dev.cdigen.generate.Loader;
import dev.cdigen.spec.Spec;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs each cell of the table in {@code docs/loaders.md} in a real container, with a generated spec. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@SuppressWarnings("NullAway.Init")
class LoaderTableIT {
    private final Map<LiveHost, FakeHost> hosts = new EnumMap<>(LiveHost.class);
    private final Map<LiveImage, Path> images = new EnumMap<>(LiveImage.class);
    private Rig rig;

    @BeforeAll
    void build(@TempDir Path scratch) throws IOException {
        rig = new Rig(scratch);
        for (LiveHost host : LiveHost.values()) {
            hosts.put(host, rig.host(host));
        }
        for (LiveImage image : LiveImage.values()) {
            images.put(image, rig.image(image));
        }
    }

    @SuppressWarnings("EnumOrdinal")
    static List<Arguments> cells() {
        List<Arguments> cells = new ArrayList<>();
        for (Loader loader : Loader.values()) {
            for (LiveHost host : LiveHost.values()) {
                for (LiveImage image : LiveImage.values()) {
                    cells.add(Arguments.of(loader, host, image, "runc"));
                    cells.add(Arguments.of(loader, host, image, "crun"));
                    // Without root, each image meets one of the hosts, in turn, to keep the table's time in bounds.
                    if (loader == Loader.MERGE && image.ordinal() % LiveHost.values().length == host.ordinal()) {
                        cells.add(Arguments.of(loader, host, image, Rig.ROOTLESS + "runc"));
                        cells.add(Arguments.of(loader, host, image, Rig.ROOTLESS + "crun"));
                    }
                }
            }
        }
        return cells;
    }

    @ParameterizedTest
    @MethodSource("cells")
    void theContainerFaresAsTheManualSays(Loader loader, LiveHost layout, LiveImage image, String runtime)
            throws IOException {
        FakeHost host = requireNonNull(hosts.get(layout));
        Spec spec = layout.generate(host, loader);
        Path root = requireNonNull(images.get(image));

        // The model judges no absolute path, reads no compat driver's note, and is not told of a root that crun makes
        // read-only before the hooks run.
        Rig.Result result = image == LiveImage.DEEPSTREAM
                        || (loader == Loader.MERGE && image == LiveImage.NEWER_COMPAT && layout == LiveHost.JETSON)
                        || (loader == Loader.HOOKS && image == LiveImage.READ_ONLY && runtime.equals("crun"))
                ? rig.observe(host, spec, image, root, runtime)
                : rig.run(host, spec, image, root, runtime);

        assertEquals(
                documented(loader, layout, image, runtime),
                result.outcome(),
                result.run().err());
        if (loader == Loader.MERGE) {
            String compat = layout == LiveHost.JETSON ? "/usr/local/cuda/compat_orin" : "/usr/local/cuda/compat";
            String directory = result.outcome() == Outcome.COMPAT ? compat : "/usr/lib/cdi-nvidia";
            assertEquals(
                    directory + "/libcuda.so.1", result.cached(), result.run().err());
        }
    }

    @ParameterizedTest
    @CsvSource({"DEBIAN, MOUNTS", "UBI, MOUNTS", "CENTOS_7, MOUNTS", "DISTROLESS, MOUNTS", "UBI, MERGE"})
    void nvidiaSmiFromTheNixStoreRunsInAnyGlibcImage(LiveImage image, Loader loader) throws IOException {
        FakeHost host = requireNonNull(hosts.get(LiveHost.NIXOS));
        Spec spec = LiveHost.NIXOS.generate(host, loader);
        String[] command = {"nvidia-smi", LiveHost.NODE, "libcuda.so.1"};

        Exec run = rig.exec(host, spec, requireNonNull(images.get(image)), "runc", image.option(), command);

        assertTrue(run.requireSuccess().contains("libcuda.so.1 says=the host's\n"), run.out() + run.err());
    }

    @Test
    void aCacheThatIsALinkIsLeftAloneAndTheMainLibrariesAreStillFound() throws IOException {
        FakeHost host = requireNonNull(hosts.get(LiveHost.JETSON));
        Path root = rig.image(LiveImage.DEBIAN);
        Files.move(root.resolve("etc/ld.so.cache"), root.resolve("etc/moved"));
        FakeHost.in(root).link("/etc/ld.so.cache", "moved");

        Rig.Result result = rig.run(host, LiveHost.JETSON.generate(host, Loader.MERGE), LiveImage.DEBIAN, root, "runc");

        assertEquals(Outcome.OK, result.outcome());
        assertEquals("", result.cached());
        assertEquals(
                List.of("image-cache-unmerged"),
                result.prediction().findings().stream().map(Finding::code).toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"runc", "crun"})
    void mergeServesRemappedUsers(String runtime) throws IOException {
        FakeHost host = requireNonNull(hosts.get(LiveHost.DEBIAN));
        Spec spec = LiveHost.DEBIAN.generate(host, Loader.MERGE);
        Path root = rig.image(LiveImage.DEBIAN);
        Exec.run("chown", "-hR", "200000:200000", root).requireSuccess();

        Exec run = rig.exec(host, spec, root, runtime, "--uidmap=0:200000:65536", "/probe", LiveHost.NODE);

        assertTrue(run.out().contains("cached=/usr/lib/cdi-nvidia/libcuda.so.1"), run.out() + run.err());
    }

    @Test
    void aStubOnTheLibraryPathBeatsTheMergedCache() throws IOException {
        FakeHost host = requireNonNull(hosts.get(LiveHost.DEBIAN));
        Path root = rig.image(LiveImage.CACHED_STUB);
        FakeHost.in(root).link("/srv/lib/libcuda.so.1", "/opt/app/lib/libcuda.so.1");

        Rig.Result result =
                rig.run(host, LiveHost.DEBIAN.generate(host, Loader.MERGE), LiveImage.OWN_LIBRARY_PATH, root, "runc");

        assertEquals(Outcome.STALE, result.outcome());
    }

    @ParameterizedTest
    @ValueSource(strings = {"nvidia/libcuda.so.1.1", "nvidia/libcuda.so", "libcuda.so"})
    void aJetsonsListedPathLoadsTheDriverUnderMerge(String listed) throws IOException {
        FakeHost host = requireNonNull(hosts.get(LiveHost.JETSON));
        Spec spec = LiveHost.JETSON.generate(host, Loader.MERGE);
        String path = Roots.TRIPLET + "/" + listed;

        Exec run = rig.exec(
                host,
                spec,
                requireNonNull(images.get(LiveImage.UBI)),
                "crun",
                "--quiet",
                "/probe",
                LiveHost.NODE,
                path);

        assertTrue(run.requireSuccess().contains(path + " says=the host's\n"), run.out() + run.err());
    }

    /** Reads a cell such as {@code ok}, {@code miss/miss/ok} or {@code ok; crun: stop}. */
    private static Outcome documented(Loader loader, LiveHost host, LiveImage image, String runtime)
            throws IOException {
        List<String> rows = Files.readAllLines(Project.ROOT.resolve("docs/loaders.md")).stream()
                .dropWhile(line -> !line.equals("| Image | `merge` | `mounts` | `hooks` | `env` |"))
                .skip(2)
                .takeWhile(line -> line.startsWith("|"))
                .toList();
        assertEquals(LiveImage.values().length, rows.size());
        String row = rows.get(List.of(LiveImage.values()).indexOf(image));
        int column =
                List.of(Loader.MERGE, Loader.MOUNTS, Loader.HOOKS, Loader.ENV).indexOf(loader);
        String[] byRuntime = row.split("\\|", -1)[2 + column].strip().split("; crun: ", -1);
        String[] byHost = byRuntime[runtime.endsWith("crun") ? byRuntime.length - 1 : 0].split("/", -1);
        int place = byHost.length == 1 ? 0 : List.of(LiveHost.values()).indexOf(host);
        return Outcome.valueOf(byHost[place].toUpperCase(Locale.ROOT));
    }
}

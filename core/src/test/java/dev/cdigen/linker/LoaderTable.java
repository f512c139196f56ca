package dev.cdigen.linker;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.generate.Loader;
import dev.cdigen.spec.Spec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The table in {@code docs/loaders.md}, with the hosts and images that run its cells in real containers. */
final class LoaderTable {
    private static final List<Loader> COLUMNS = List.of(Loader.MERGE, Loader.MOUNTS, Loader.HOOKS, Loader.ENV);

    private final Map<LiveHost, FakeHost> hosts = new EnumMap<>(LiveHost.class);
    private final Map<LiveImage, Path> images = new EnumMap<>(LiveImage.class);
    private final Map<List<Object>, Path> usedImages = new HashMap<>();
    private final Rig rig;

    /** One container to start. */
    record Cell(Loader loader, LiveHost host, LiveImage image, String runtime) {
        /** Returns whether the quick lane runs this cell: the two default loaders, under runc and crun in turn. */
        @SuppressWarnings("EnumOrdinal")
        boolean isQuick() {
            return (loader == Loader.MERGE || loader == Loader.MOUNTS)
                    && runtime.equals((host.ordinal() + image.ordinal()) % 2 == 0 ? "runc" : "crun");
        }
    }

    /** A container that is started under one loader and then under another. */
    record Move(Loader from, Loader to, LiveHost host, String runtime) {
        boolean isQuick() {
            return host == LiveHost.DEBIAN && runtime.equals("runc");
        }
    }

    LoaderTable(Rig rig) throws IOException {
        this.rig = rig;
        for (LiveHost host : LiveHost.values()) {
            hosts.put(host, rig.host(host));
        }
        for (LiveImage image : LiveImage.values()) {
            images.put(image, rig.image(image));
        }
    }

    @SuppressWarnings("EnumOrdinal")
    static List<Cell> cells() {
        List<Cell> cells = new ArrayList<>();
        for (Loader loader : Loader.values()) {
            for (LiveHost host : LiveHost.values()) {
                for (LiveImage image : LiveImage.values()) {
                    cells.add(new Cell(loader, host, image, "runc"));
                    cells.add(new Cell(loader, host, image, "crun"));
                    // Without root, each image meets one of the hosts, in turn, to keep the table's time in bounds.
                    if (loader == Loader.MERGE && image.ordinal() % LiveHost.values().length == host.ordinal()) {
                        cells.add(new Cell(loader, host, image, Rig.ROOTLESS + "runc"));
                        cells.add(new Cell(loader, host, image, Rig.ROOTLESS + "crun"));
                    }
                }
            }
        }
        return cells;
    }

    static List<Move> moves() {
        List<Move> moves = new ArrayList<>();
        for (Loader from : Loader.values()) {
            for (Loader to : EnumSet.complementOf(EnumSet.of(from))) {
                for (LiveHost host : List.of(LiveHost.DEBIAN, LiveHost.JETSON)) {
                    moves.add(new Move(from, to, host, "runc"));
                    moves.add(new Move(from, to, host, "crun"));
                }
            }
        }
        return moves;
    }

    FakeHost host(LiveHost host) {
        return requireNonNull(hosts.get(host));
    }

    Path image(LiveImage image) {
        return requireNonNull(images.get(image));
    }

    /** Starts the cell's container with a generated spec, and compares the outcome with the manual's. */
    void assertDocumented(Cell cell) throws IOException {
        Loader loader = cell.loader();
        LiveHost layout = cell.host();
        LiveImage image = cell.image();
        String runtime = cell.runtime();
        FakeHost host = host(layout);
        Spec spec = layout.generate(host, loader);
        Path root = image(image);

        // The model judges no absolute path, reads no compat driver's note, and is not told of a root that crun makes
        // read-only before the hooks run.
        Rig.Result result = image == LiveImage.DEEPSTREAM
                        || (loader == Loader.MERGE && image == LiveImage.NEWER_COMPAT && layout == LiveHost.JETSON)
                        || (loader == Loader.HOOKS && image == LiveImage.READ_ONLY && runtime.equals("crun"))
                ? rig.observe(host, spec, image, root, runtime)
                : rig.run(host, spec, image, root, runtime);

        assertEquals(
                documented(
                        rows("Image", LiveImage.values().length)
                                .get(List.of(LiveImage.values()).indexOf(image)),
                        loader,
                        layout,
                        runtime),
                result.outcome(),
                result.run().err());
        if (loader == Loader.MERGE) {
            String compat = layout == LiveHost.JETSON ? "/usr/local/cuda/compat_orin" : "/usr/local/cuda/compat";
            String directory = result.outcome() == Outcome.COMPAT ? compat : "/usr/lib/cdi-nvidia";
            assertEquals(
                    directory + "/libcuda.so.1", result.cached(), result.run().err());
        }
    }

    /** Moves a container like CUDA's, whose library path has what {@code mounts} leaves, and compares likewise. */
    void assertDocumented(Move move) throws IOException {
        FakeHost host = host(move.host());
        List<Object> firstStart = List.of(move.from(), move.host(), move.runtime());
        Path root = usedImages.get(firstStart);
        if (root == null) {
            root = rig.usedImage(host, move.host().generate(host, move.from()), LiveImage.CUDA, move.runtime());
            usedImages.put(firstStart, root);
        }

        Rig.Result result = rig.run(host, move.host().generate(host, move.to()), LiveImage.CUDA, root, move.runtime());

        String row = rows("First started under", COLUMNS.size()).get(COLUMNS.indexOf(move.from()));
        assertEquals(
                documented(row, move.to(), move.host(), move.runtime()),
                result.outcome(),
                result.run().err());
    }

    private static List<String> rows(String heading, int count) throws IOException {
        List<String> rows = Files.readAllLines(Project.ROOT.resolve("docs/loaders.md")).stream()
                .dropWhile(line -> !line.equals("| " + heading + " | `merge` | `mounts` | `hooks` | `env` |"))
                .skip(2)
                .takeWhile(line -> line.startsWith("|"))
                .toList();
        assertEquals(count, rows.size());
        return rows;
    }

    /** Reads a cell such as {@code ok}, {@code miss/miss/ok} or {@code ok; crun: stop}. */
    private static Outcome documented(String row, Loader loader, LiveHost host, String runtime) {
        int column = COLUMNS.indexOf(loader);
        String[] byRuntime = row.split("\\|", -1)[2 + column].strip().split("; crun: ", -1);
        String[] byHost = byRuntime[runtime.endsWith("crun") ? byRuntime.length - 1 : 0].split("/", -1);
        int place = byHost.length == 1 ? 0 : List.of(LiveHost.values()).indexOf(host);
        return Outcome.valueOf(byHost[place].toUpperCase(Locale.ROOT));
    }
}

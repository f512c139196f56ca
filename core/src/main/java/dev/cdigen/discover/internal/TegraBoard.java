package dev.cdigen.discover.internal;

import dev.cdigen.finding.Code;
import dev.cdigen.host.internal.ContainerPath;
import dev.cdigen.host.internal.Glob;
import dev.cdigen.host.internal.GlobSet;
import dev.cdigen.host.internal.GpuReport;
import dev.cdigen.host.internal.HostPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Recognises a Jetson, and sorts its listed nodes into its integrated GPU and any discrete ones. */
final class TegraBoard {
    static final String RELEASE = "/etc/nv_tegra_release";

    /** One of these exists once {@code nvgpu}, the driver of every chip up to Orin, has started. */
    private static final List<String> NVGPU_CONTROL = List.of("/dev/nvgpu/igpu0/ctrl", "/dev/nvhost-ctrl-gpu");

    /** Thor, from this release of Jetson Linux on, has the desktop's kernel driver instead. */
    private static final int FIRST_THOR_RELEASE = 38;

    private static final String MEMORY = "/dev/nvmap";
    private static final String THOR_BUS = "0000:01:00.0";
    private static final String THOR_DISPLAY = "/dev/nvidia2";
    private static final GlobSet GPU_NODES =
            GlobSet.of("/dev/nvhost*gpu", "/dev/nvgpu/*", "/dev/nvidia[0-9]*", "/dev/nvidiactl");

    private final Search search;
    private final SortedMap<ContainerPath, DevNode> nodes;
    private final List<String> listed;
    private final List<GpuReport.Card> cards;

    /**
     * Starts from what the lists gave.
     *
     * @param listed the paths and patterns of the rows that name devices, whether or not they exist
     */
    TegraBoard(Search search, SortedMap<ContainerPath, DevNode> nodes, List<String> listed) throws IOException {
        this.search = search;
        this.nodes = new TreeMap<>(nodes);
        this.listed = listed;
        this.cards = search.roots()
                .machine()
                .nvidiaSmi(Optional.empty())
                .orElse(ProcDriver.read(search.roots()))
                .gpus();
    }

    static boolean isPresent(Search search) throws IOException {
        Roots roots = search.roots();
        if (release(roots).isEmpty() && TegraLists.stock(roots).isEmpty() && !isTegraFamily(roots)) {
            return false;
        }
        // An IGX board can run its discrete GPU alone, with the desktop's driver.
        List<GpuReport.Card> cards = ProcDriver.read(roots).gpus();
        return cards.isEmpty() || !cards.stream().allMatch(TegraBoard::isDiscrete) || hasNvgpu(search);
    }

    static Optional<Place> release(Roots roots) throws IOException {
        for (Place place : List.of(roots.inDriver(RELEASE), roots.onHost(RELEASE))) {
            if (place.findFile().isPresent()) {
                return Optional.of(place);
            }
        }
        return Optional.empty();
    }

    private static boolean isTegraFamily(Roots roots) throws IOException {
        return roots.host()
                .text(HostPath.of("/sys/devices/soc0/family"))
                .orElse("")
                .toLowerCase(Locale.ROOT)
                .startsWith("tegra");
    }

    private static boolean hasNvgpu(Search search) throws IOException {
        for (String path : NVGPU_CONTROL) {
            if (search.node(path).isPresent()) {
                return true;
            }
        }
        return search.roots().onHost("/sys/module/nvgpu").isDirectory();
    }

    private static boolean isIntegrated(GpuReport.Card card) {
        return card.bus().equals(THOR_BUS)
                || card.name().contains("(nvgpu)")
                || card.name().contains("Thor")
                || card.name().contains("Orin");
    }

    /** The display controller, which the desktop's driver also runs, is on no PCI bus. */
    private static boolean isDiscrete(GpuReport.Card card) {
        return !isIntegrated(card)
                && !card.bus().isEmpty()
                && !card.bus().startsWith("0000:00:00")
                && card.minor() >= 0;
    }

    /** Returns the integrated GPU, whose index is 0, and then the discrete ones. */
    List<Gpu> gpus() throws IOException {
        requireReady();
        List<GpuReport.Card> discrete =
                cards.stream().filter(TegraBoard::isDiscrete).toList();
        List<Gpu> gpus = new ArrayList<>();
        SortedMap<ContainerPath, DevNode> own = new TreeMap<>(nodes);
        if (!discrete.isEmpty()) {
            search.node(THOR_DISPLAY).ifPresent(node -> own.put(node.path(), node));
        }
        DeviceSelection selection = new DeviceSelection(search);
        for (int i = 0; i < discrete.size(); i++) {
            GpuReport.Card card = discrete.get(i);
            own.remove(ContainerPath.of("/dev/nvidia" + card.minor()));
            DiscreteGpus.drmNodes(search, card).forEach(node -> own.remove(node.path()));
            for (Gpu gpu : DiscreteGpus.of(search, card, i + 1, selection)) {
                gpus.add(withBoardNodes(gpu));
            }
        }
        String uuid = discrete.isEmpty()
                ? ""
                : cards.stream()
                        .filter(TegraBoard::isIntegrated)
                        .map(GpuReport.Card::uuid)
                        .findFirst()
                        .orElse("");
        if (selection.takes("0", "gpu0", "tegra", uuid)) {
            gpus.add(0, new Gpu("0", uuid, true, List.copyOf(own.values()), List.of()));
        }
        selection.reportUnknown();
        return gpus;
    }

    /** One {@code libcuda} serves both GPUs and opens the board's nodes whichever it uses, so they are not isolated. */
    private Gpu withBoardNodes(Gpu gpu) throws IOException {
        SortedMap<ContainerPath, DevNode> all = new TreeMap<>(nodes);
        all.keySet().removeIf(path -> Glob.matches("/dev/nvidia[0-9]*", path.toString()));
        DiscreteGpus.controlNodes(search).forEach(node -> all.put(node.path(), node));
        gpu.nodes().forEach(node -> all.put(node.path(), node));
        return new Gpu(gpu.index(), gpu.uuid(), false, List.copyOf(all.values()), gpu.links());
    }

    private void requireReady() throws IOException {
        if (isThor()) {
            search.requireNode("/dev/nvidia0", "nvidia-modprobe -c0").ifPresent(node -> nodes.put(node.path(), node));
            DiscreteGpus.controlNodes(search).forEach(node -> nodes.put(node.path(), node));
            return;
        }
        if (listed.contains(MEMORY) && !nodes.containsKey(ContainerPath.of(MEMORY))) {
            search.findings()
                    .add(Code.DRIVER_INCOMPLETE.at(
                            search.roots().inDev(MEMORY),
                            "this listed node, which CUDA needs, does not exist",
                            "load it as root with `modprobe nvmap`, and generate again"));
        }
        List<String> control = NVGPU_CONTROL.stream()
                .filter(path -> listed.stream().anyMatch(row -> Glob.matches(row, path)))
                .toList();
        Predicate<String> showsReadiness = control.isEmpty() ? GPU_NODES::matches : control::contains;
        if (nodes.keySet().stream().map(ContainerPath::toString).anyMatch(showsReadiness)) {
            return;
        }
        Optional<String> awaited = Stream.concat(
                        control.stream(), listed.stream().filter(GPU_NODES::matches))
                .findFirst();
        search.findings()
                .add(
                        awaited.isPresent()
                                ? Code.DRIVER_NOT_READY.at(
                                        search.roots().inDev(awaited.get()),
                                        "the GPU's control node does not exist yet",
                                        "load the driver as root with `modprobe nvgpu`, or wait for it with --wait 30s")
                                : Code.DRIVER_MISSING.at(
                                        "--csv.file",
                                        "the lists give no GPU node, such as " + NVGPU_CONTROL.get(1),
                                        "include devices.csv or l4t.csv, and check --csv.ignore-pattern and --dev-root"));
    }

    private boolean isThor() throws IOException {
        if (hasNvgpu(search)) {
            return false;
        }
        Optional<Place> file = release(search.roots());
        Matcher release = Pattern.compile("# R(\\d{1,4}) ")
                .matcher(
                        file.isEmpty()
                                ? ""
                                : file.get().tree().text(file.get().path()).orElse(""));
        return cards.stream().anyMatch(card -> card.name().contains("Thor"))
                || (release.lookingAt() && Integer.parseInt(release.group(1)) >= FIRST_THOR_RELEASE);
    }
}

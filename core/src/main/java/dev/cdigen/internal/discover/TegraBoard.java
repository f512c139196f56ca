package dev.cdigen.internal.discover;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.discover.Gpu.BoardCuda;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.gpu.ProcDriver;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.Glob;
import dev.cdigen.internal.host.GlobSet;
import dev.cdigen.internal.host.GpuReport;
import dev.cdigen.internal.host.HostPath;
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

/**
 * Recognises a Jetson, and sorts its listed nodes into its integrated GPU and any discrete ones.
 *
 * <p>Thor's bus address and its second node are from NVIDIA's toolkit 1.20.0, {@code pkg/nvcdi/lib-csv.go}.
 */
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

    private final HostView host;
    private final Findings findings;
    private final DiscreteGpus discreteGpus;
    private final SortedMap<ContainerPath, DevNode> nodes;
    private final List<String> listed;
    private final List<GpuReport.Card> cards;
    private final String reportedCuda;

    /**
     * Starts from what the lists gave.
     *
     * @param listed the paths and patterns of the rows that name devices, whether or not they exist
     */
    TegraBoard(HostView host, SortedMap<ContainerPath, DevNode> nodes, List<String> listed, Findings findings)
            throws IOException {
        this.host = host;
        this.findings = findings;
        this.discreteGpus = new DiscreteGpus(host, findings);
        this.nodes = new TreeMap<>(nodes);
        this.listed = listed;
        GpuReport report = report(host);
        this.cards = report.gpus();
        this.reportedCuda = report.cudaVersion();
    }

    private static GpuReport report(HostView host) throws IOException {
        return host.roots()
                .machine()
                .nvidiaSmi(Optional.empty())
                .orElse(ProcDriver.read(host.roots().host()));
    }

    static List<GpuReport.Card> discreteCards(HostView host) throws IOException {
        return Lists.filter(report(host).gpus(), TegraBoard::isDiscrete);
    }

    static boolean isPresent(HostView host) throws IOException {
        Roots roots = host.roots();
        if (release(roots).isEmpty() && TegraLists.stock(roots).isEmpty() && !isTegraFamily(roots)) {
            return false;
        }
        // An IGX board can run its discrete GPU alone, with the desktop's driver.
        List<GpuReport.Card> cards = ProcDriver.read(roots.host()).gpus();
        return cards.isEmpty() || !cards.stream().allMatch(TegraBoard::isDiscrete) || hasNvgpu(host);
    }

    static Optional<RootedPath> release(Roots roots) throws IOException {
        return Lists.first(
                List.of(roots.inDriver(RELEASE), roots.onHost(RELEASE)),
                place -> place.findFile().isPresent());
    }

    private static boolean isTegraFamily(Roots roots) throws IOException {
        return roots.kernelSetting("/sys/devices/soc0/family")
                .toLowerCase(Locale.ROOT)
                .startsWith("tegra");
    }

    private static boolean hasNvgpu(HostView host) throws IOException {
        return Lists.any(NVGPU_CONTROL, path -> host.node(path).isPresent())
                || host.roots().onHost("/sys/module/nvgpu").isDirectory();
    }

    private static boolean isIntegrated(GpuReport.Card card) {
        return card.bus().equals(THOR_BUS)
                || card.name().contains("(nvgpu)")
                || card.name().contains("Thor")
                || card.name().contains("Orin");
    }

    /** Returns whether a card is a discrete GPU. The display controller has the same driver, but is on no PCI bus. */
    private static boolean isDiscrete(GpuReport.Card card) {
        return !isIntegrated(card)
                && !card.bus().isEmpty()
                && !card.bus().startsWith("0000:00:00")
                && card.minor() >= 0;
    }

    /** Returns the integrated GPU, whose index is 0, and then the discrete ones. */
    List<Gpu> gpus() throws IOException {
        requireReady();
        List<GpuReport.Card> discrete = Lists.filter(cards, TegraBoard::isDiscrete);
        List<Gpu> gpus = new ArrayList<>();
        SortedMap<ContainerPath, DevNode> own = new TreeMap<>(nodes);
        if (!discrete.isEmpty()) {
            host.node(THOR_DISPLAY)
                    .filter(node -> !host.excludes(node.path()))
                    .ifPresent(node -> own.put(node.path(), node));
        }
        DeviceSelection selection = new DeviceSelection(host.options());
        for (GpuReport.Card card : discrete) {
            own.remove(ContainerPath.of("/dev/nvidia" + card.minor()));
            discreteGpus.drmNodes(card).forEach(node -> own.remove(node.path()));
        }
        for (Gpu gpu : new GpuNumbers(host.options(), discrete, 1).select(discreteGpus, selection)) {
            gpus.add(withBoardNodes(gpu));
        }
        Optional<GpuReport.Card> integrated = Lists.first(cards, TegraBoard::isIntegrated);
        String uuid =
                discrete.isEmpty() ? "" : integrated.map(GpuReport.Card::uuid).orElse("");
        if (selection.takes("0", "gpu0", "tegra", uuid)) {
            gpus.add(
                    0,
                    new Gpu(
                            "0",
                            uuid,
                            integrated.map(GpuReport.Card::name).orElse(""),
                            true,
                            List.copyOf(own.values()),
                            List.of(),
                            cuda()));
        }
        selection.reportUnknown(findings);
        return gpus;
    }

    /** Adds the board's nodes to a discrete GPU. One {@code libcuda} serves both GPUs, and always opens them. */
    private Gpu withBoardNodes(Gpu gpu) throws IOException {
        SortedMap<ContainerPath, DevNode> all = new TreeMap<>(nodes);
        all.keySet().removeIf(path -> Glob.matches("/dev/nvidia[0-9]*", path.toString()));
        discreteGpus.controlNodes().forEach(node -> all.put(node.path(), node));
        gpu.nodes().forEach(node -> all.put(node.path(), node));
        return Gpu.discrete(gpu.index(), gpu.uuid(), gpu.model(), List.copyOf(all.values()), gpu.links());
    }

    private void requireReady() throws IOException {
        if (isThor()) {
            host.requireNode("/dev/nvidia0", "nvidia-modprobe -c0", findings)
                    .ifPresent(node -> nodes.put(node.path(), node));
            discreteGpus.controlNodes().forEach(node -> nodes.put(node.path(), node));
            return;
        }
        if (listed.contains(MEMORY)
                && !host.excludes(HostPath.of(MEMORY))
                && !nodes.containsKey(ContainerPath.of(MEMORY))) {
            findings.add(Code.DRIVER_INCOMPLETE.at(
                    host.roots().inDev(MEMORY),
                    "this listed node, which CUDA needs, does not exist",
                    "load its driver, and run this again" + Advice.asRoot("modprobe nvmap")));
        }
        List<String> control =
                Lists.filter(NVGPU_CONTROL, path -> listed.stream().anyMatch(row -> Glob.matches(row, path)));
        Predicate<String> showsReadiness = control.isEmpty() ? GPU_NODES::matches : control::contains;
        if (nodes.keySet().stream().map(ContainerPath::toString).anyMatch(showsReadiness)) {
            return;
        }
        for (String path : control) {
            if (host.excludes(HostPath.of(path))) {
                findings.add(HostView.neededButExcluded(path));
                return;
            }
        }
        Optional<String> awaited = Stream.concat(
                        control.stream(), listed.stream().filter(GPU_NODES::matches))
                .findFirst();
        findings.add(
                awaited.isPresent()
                        ? Code.DRIVER_NOT_READY.at(
                                host.roots().inDev(awaited.get()),
                                "the GPU's control node does not exist yet",
                                "wait for it with " + Option.WAIT_TIMEOUT.with("30s") + ", or load the driver"
                                        + Advice.asRoot("modprobe nvgpu"))
                        : Code.DRIVER_MISSING.at(
                                Option.CSV_FILES,
                                "the lists give no GPU node, such as " + NVGPU_CONTROL.get(1),
                                "include devices.csv or l4t.csv, and check " + Option.CSV_IGNORE_PATTERNS.mention()
                                        + " and " + Option.DEV_ROOT.mention()));
    }

    private boolean isThor() throws IOException {
        if (hasNvgpu(host)) {
            return false;
        }
        return cards.stream().anyMatch(card -> card.name().contains("Thor"))
                || readRelease(host).major() >= FIRST_THOR_RELEASE;
    }

    /** Returns the CUDA version from {@code nvidia-smi} if the user named it, else from the release file. */
    private Optional<BoardCuda> cuda() throws IOException {
        Optional<String> version = reportedCuda.isEmpty() ? readRelease(host).cudaVersion() : Optional.of(reportedCuda);
        return version.isEmpty() ? Optional.empty() : Optional.of(new BoardCuda(version.get(), !isThor()));
    }

    static TegraRelease readRelease(HostView host) throws IOException {
        Optional<RootedPath> file = release(host.roots());
        return TegraRelease.parse(
                file.isEmpty() ? "" : file.get().tree().text(file.get().path()).orElse(""));
    }

    /** A release of Jetson Linux, such as 36.4. A part that is not known is -1. */
    record TegraRelease(int major, int minor) {
        private static final Pattern FIRST_LINE = Pattern.compile("# R(\\d{1,4}) (?:.*REVISION: (\\d{1,4})\\b)?");

        /** Reads the text of {@link TegraBoard#RELEASE}. */
        static TegraRelease parse(String text) {
            Matcher line = FIRST_LINE.matcher(text);
            if (!line.lookingAt()) {
                return new TegraRelease(-1, -1);
            }
            return new TegraRelease(
                    Integer.parseInt(line.group(1)), line.group(2) == null ? -1 : Integer.parseInt(line.group(2)));
        }

        /**
         * Returns the CUDA version of this release's driver. An unknown release gets none: a guess that is too low would
         * let an image's older driver win.
         */
        Optional<String> cudaVersion() {
            return switch (major + "." + minor) {
                case "36.3" -> Optional.of("12.2");
                case "36.4", "36.5" -> Optional.of("12.6");
                case "38.2", "38.4" -> Optional.of("13.0");
                case "39.2" -> Optional.of("13.2");
                default -> Optional.empty();
            };
        }
    }
}

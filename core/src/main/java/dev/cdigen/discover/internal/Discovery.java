package dev.cdigen.discover.internal;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.Mode;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.internal.Findings;
import dev.cdigen.host.Host;
import dev.cdigen.host.internal.GapWatch;
import dev.cdigen.host.internal.HostPath;
import dev.cdigen.host.internal.Machine;
import dev.cdigen.linker.internal.SystemDirectories;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.Collectors;

/** Reads a host into an {@link Inventory} that is complete, or refuses. */
public final class Discovery {
    private static final Duration PAUSE = Duration.ofMillis(250);
    private static final int MAX_GAPS_SPELT_OUT = 3;

    private Discovery() {}

    /**
     * Returns what {@code options} asks for.
     *
     * @throws CdiException if the options are wrong, or the driver is absent or stays unready
     */
    public static Inventory run(Host host, DiscoverOptions options) throws IOException {
        long start = System.nanoTime();
        while (true) {
            try {
                return attempt(Machine.of(host), options);
            } catch (CdiException e) {
                if (!e.isTemporary()
                        || Machine.of(host).isSnapshot()
                        || Duration.ofNanos(System.nanoTime() - start).compareTo(options.patience()) >= 0) {
                    throw e;
                }
                pause();
            }
        }
    }

    private static void pause() throws InterruptedIOException {
        try {
            Thread.sleep(PAUSE.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for the driver");
        }
    }

    private static Inventory attempt(Machine machine, DiscoverOptions options) throws IOException {
        GapWatch watch = new GapWatch(machine);
        Findings findings = new Findings();
        try {
            Roots roots = new Roots(watch, options);
            return inventory(
                    new Search(
                            options,
                            roots,
                            new LibraryDirectories(roots, options),
                            new DriverFiles(roots, new PathMap(options.pathMap()), findings),
                            findings),
                    watch);
        } catch (CdiException e) {
            findings.addAll(e.findings());
            boolean explained =
                    e.findings().stream().anyMatch(finding -> finding.code().equals(Code.SNAPSHOT_INCOMPLETE.id()));
            if (!explained) {
                gaps(watch, Code.SNAPSHOT_INCOMPLETE).ifPresent(findings::add);
            }
            throw new CdiException(findings.toList());
        }
    }

    private static Inventory inventory(Search search, GapWatch watch) throws IOException {
        List<DriverFile> extraMounts = ExtraMounts.find(search, watch);
        Aliases aliases = new Aliases(search.files());
        IgnorePatterns ignored = new IgnorePatterns(search.options().csvIgnorePatterns());
        Devices devices = isTegra(search) ? TegraScan.run(search, aliases, ignored) : NvmlScan.run(search, aliases);
        Dependencies dependencies = new Dependencies(search, aliases, path -> ignored.ignores(path.toString()));
        dependencies.addAll();
        aliases.addAll();
        NixStore.addTo(search, extraMounts);
        ignored.reportUnused(search.findings());
        search.files().reportUnusedMappings();

        List<DriverFile> files = List.copyOf(search.files().all());
        Libraries libraries = new Libraries(files, dependencies.requested());
        reportMissing(search, dependencies.missing(), libraries);
        Optional<HostPath> hookProgram = hookProgram(search.roots());
        search.findings().requireNoErrors();
        gaps(watch, Code.SNAPSHOT_GAP).ifPresent(search.findings()::add);
        String triplet = SystemDirectories.triplet(libraries.libcuda().orElseThrow());
        return new Inventory(
                devices.gpus(),
                devices.sharedNodes(),
                files,
                libraries.toList(),
                extraMounts,
                triplet,
                devices.lists(),
                hookProgram,
                search.findings().toList());
    }

    private static boolean isTegra(Search search) throws IOException {
        DiscoverOptions options = search.options();
        if (options.mode() == Mode.NVML && !options.csvFiles().isEmpty()) {
            throw Code.OPTION_INVALID.refusal(
                    "--csv.file", "lists are not read with --mode nvml", "leave one of the two options out");
        }
        return options.mode() == Mode.CSV
                || (options.mode() == Mode.AUTO && (!options.csvFiles().isEmpty() || TegraBoard.isPresent(search)));
    }

    private static void reportMissing(Search search, SortedMap<String, DriverFile> missing, Libraries libraries) {
        if (libraries.libcuda().isEmpty()) {
            search.findings()
                    .add(
                            Code.DRIVER_MISSING.at(
                                    search.roots().inDriver("/"),
                                    "no list row leads to a libcuda that is a 64-bit ELF file",
                                    "check --driver-root and --csv.ignore-pattern; if the lists lack it, give --csv.file one more with the row \"sym, DIRECTORY/libcuda.so.1\""));
        }
        Set<String> essential = libraries.neededByLibcuda();
        missing.forEach((name, requester) -> {
            Code code = essential.contains(name) ? Code.DRIVER_INCOMPLETE : Code.FILE_LEFT_OUT;
            search.findings()
                    .add(code.at(
                            requester.origin(),
                            requester.path().name() + " needs " + name + ", which is not on the host or is ignored",
                            "install it, or name its directory with --library-search-path"));
        });
    }

    /** The older {@code nvidia-ctk} takes the same hooks, after the word {@code hook}. */
    private static Optional<HostPath> hookProgram(Roots roots) throws IOException {
        List<String> directories = new ArrayList<>(NvmlExtras.USUAL_PATH);
        directories.addAll(List.of(NvmlExtras.NIXOS_PATH, "/usr/local/nvidia/toolkit"));
        for (String name : List.of("nvidia-cdi-hook", "nvidia-ctk")) {
            for (String directory : directories) {
                Place program = roots.onHost(directory).append(name);
                if (program.find()
                        .filter(found -> found.status().isExecutable())
                        .isPresent()) {
                    return Optional.of(program.path());
                }
            }
        }
        return Optional.empty();
    }

    private static Optional<Finding> gaps(GapWatch watch, Code code) {
        List<HostPath> gaps = watch.gaps();
        if (gaps.isEmpty()) {
            return Optional.empty();
        }
        String some =
                gaps.stream().limit(MAX_GAPS_SPELT_OUT).map(HostPath::toString).collect(Collectors.joining(", "));
        String more = gaps.size() > MAX_GAPS_SPELT_OUT ? " and " + (gaps.size() - MAX_GAPS_SPELT_OUT) + " more" : "";
        return Optional.of(code.at(
                "--snapshot",
                "taken as absent, because the snapshot did not record them: " + some + more,
                "rescan on the host with this release and the same path options: cdi scan --output FILE"));
    }
}

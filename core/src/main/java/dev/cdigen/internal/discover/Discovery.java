package dev.cdigen.internal.discover;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.Mode;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Severity;
import dev.cdigen.host.Host;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.finding.FirstFew;
import dev.cdigen.internal.host.GapWatch;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads a host into an {@link Inventory} that is complete, or refuses. */
public final class Discovery {
    private static final Duration RETRY_INTERVAL = Duration.ofMillis(250);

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
                        || Duration.ofNanos(System.nanoTime() - start).compareTo(options.waitTimeout()) >= 0) {
                    throw e;
                }
                pause();
            }
        }
    }

    /** Returns whether a run was refused only because none of the GPUs that the driver has can be offered. */
    public static boolean lacksOnlyAUsableGpu(CdiException refusal) {
        return refusal.findings().contains(NvmlSource.NONE_USABLE)
                && refusal.findings().stream()
                        .allMatch(found -> found.severity() != Severity.ERROR || found.equals(NvmlSource.NONE_USABLE));
    }

    private static void pause() throws InterruptedIOException {
        try {
            Thread.sleep(RETRY_INTERVAL.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for the driver");
        }
    }

    private static Inventory attempt(Machine machine, DiscoverOptions options) throws IOException {
        GapWatch watch = new GapWatch(machine);
        Findings findings = new Findings();
        try {
            return inventory(HostView.of(watch, options), watch, findings);
        } catch (CdiException e) {
            findings.addAll(e.findings());
            boolean explained = e.findings().stream().anyMatch(Code.SNAPSHOT_INCOMPLETE::matches);
            if (!explained) {
                gaps(watch, Code.SNAPSHOT_INCOMPLETE).ifPresent(findings::add);
            }
            throw new CdiException(findings.toList());
        }
    }

    private static Inventory inventory(HostView host, GapWatch watch, Findings findings) throws IOException {
        List<DriverFile> extraMounts = new ExtraMounts(host, watch, findings).find();
        Source source = Sources.choose(host);
        InventoryPart part = source.read(host, findings);
        NixStore.reportMixedLibc(host.roots(), part.files().entries(), extraMounts, findings);
        host.reportUnusedOptions(findings);
        if (host.options().compat32()
                && part.files().entries().stream().noneMatch(file -> file.path().startsWith(Inventory.DIRECTORY_32))) {
            findings.add(no32BitLibraries(source.mode()));
        }
        Optional<HostPath> hookProgram = hookProgram(host.roots());
        findings.requireNoErrors();
        gaps(watch, Code.SNAPSHOT_GAP).ifPresent(findings::add);
        return new Inventory(
                part.gpus(),
                part.devices(),
                part.sharedNodes(),
                part.files().entries(),
                part.files().libraries(),
                extraMounts,
                part.lists(),
                hookProgram,
                findings.toList());
    }

    private static Finding no32BitLibraries(Mode mode) {
        return mode == Mode.NVML || mode == Mode.MANAGEMENT
                ? Code.DRIVER_INCOMPLETE.at(
                        Option.COMPAT32,
                        "no 32-bit library of the running driver was found",
                        "install the desktop driver's 32-bit package, or name its directory with "
                                + Option.LIBRARY_SEARCH_PATHS.mention())
                : Code.OPTION_UNUSED.at(
                        Option.COMPAT32,
                        "only a spec of the desktop driver has 32-bit libraries",
                        "leave the option out");
    }

    /** Finds {@code nvidia-cdi-hook}, or else the older {@code nvidia-ctk}, which has the same hooks. */
    private static Optional<HostPath> hookProgram(Roots roots) throws IOException {
        List<String> directories = new ArrayList<>(Programs.USUAL_PATH);
        directories.addAll(List.of(Programs.NIXOS_PATH, "/usr/local/nvidia/toolkit"));
        for (String name : List.of("nvidia-cdi-hook", "nvidia-ctk")) {
            for (String directory : directories) {
                RootedPath program = roots.onHost(directory).append(name);
                Optional<Resolved> file =
                        program.find().filter(found -> found.status().isExecutable());
                if (file.isPresent() && !isStandIn(file.get().path(), roots.machine())) {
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
        return Optional.of(code.at(
                Option.SNAPSHOT,
                "taken as absent, because the snapshot did not record them: " + FirstFew.of(gaps),
                "scan the host again with this release, adding the same mode and path options"
                        + Advice.paste(Job.SCAN.with(Option.OUTPUT.with("host.json")))));
    }

    /** Setup puts a script of that name first on Docker's PATH. */
    private static boolean isStandIn(HostPath file, Machine machine) throws IOException {
        return file.toString().equals("/usr/local/sbin/nvidia-cdi-hook")
                && machine.knowsContent(file)
                && machine.elf(file).isEmpty()
                && machine.readText(file).contains(NvidiaRuntime.STAND_IN_MARK);
    }
}

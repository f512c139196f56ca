package dev.cdigen.internal.setup;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.Mode;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Severity;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.discover.Discovery;
import dev.cdigen.internal.discover.NodeDevice;
import dev.cdigen.internal.discover.Sources;
import dev.cdigen.internal.edit.Entries;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.generate.HostSpec;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.installer.RuntimeChange;
import dev.cdigen.internal.oci.Conflicts;
import dev.cdigen.internal.state.SetupRecord;
import dev.cdigen.internal.text.Json;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.SpecFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** The specs that a run writes to one directory: the GPUs', and a further one for each other kind of device. */
final class SpecFiles {
    static final String MAIN = SetupRecord.MAIN_SPEC;

    private final Entries entries;
    private final HostPath directory;
    private final HostSpec made;
    private final Map<HostPath, String> texts = new LinkedHashMap<>();
    private final List<Spec> all = new ArrayList<>();

    /** Generates the specs for the devices that {@code host} has now. */
    SpecFiles(Entries entries, HostPath directory, Machine host, GenerateOptions options, Findings findings)
            throws IOException {
        this(entries, directory, host, options, HostSpec.make(host, options), findings);
    }

    private SpecFiles(
            Entries entries,
            HostPath directory,
            Machine host,
            GenerateOptions options,
            HostSpec made,
            Findings findings)
            throws IOException {
        this.entries = entries;
        this.directory = directory;
        this.made = made;
        findings.addAll(made.findings());
        add(main(), made.spec());
        for (DiscoverOptions further : Sources.extras(host, options.discovery())) {
            HostPath file = directory.append("cdigen-" + further.mode().name().toLowerCase(Locale.ROOT) + ".json");
            Optional<Spec> spec = makeFurther(host, further, options, findings);
            // Another file that offers these devices already goes on doing so.
            if (spec.isPresent()
                    && Conflicts.check(entries.files().localEntry(file), spec.get())
                            .isEmpty()) {
                add(file, spec.get());
            }
        }
    }

    /**
     * Generates the specs, and if no GPU can be offered, one whose only device is {@code none}. The old spec would go on
     * naming MIG instances that are gone, or a node that now belongs to a GPU that was kept back.
     */
    static SpecFiles evenWithoutGpus(
            Entries entries, HostPath directory, Machine host, GenerateOptions options, Findings findings)
            throws IOException {
        try {
            return new SpecFiles(entries, directory, host, options, findings);
        } catch (CdiException refusal) {
            if (!Discovery.lacksOnlyAUsableGpu(refusal)) {
                throw refusal;
            }
            refusal.findings().stream().map(Findings::softened).forEach(findings::add);
            DiscoverOptions none = options.discovery().withDeviceIds(List.of(NodeDevice.NONE.name()));
            HostSpec driverOnly = HostSpec.make(host, options.withDiscovery(none));
            return new SpecFiles(entries, directory, host, options, driverOnly, findings);
        }
    }

    HostPath main() {
        return directory.append(MAIN);
    }

    /** Returns the GPUs' spec. */
    Spec spec() {
        return made.spec();
    }

    List<Spec> all() {
        return all;
    }

    int discoveredGpus() {
        return made.inventory().gpus().size();
    }

    /** Returns whether any of the specs has this string. */
    boolean has(String value) {
        return texts.values().stream().anyMatch(text -> text.contains(Json.quote(value)));
    }

    Set<HostPath> files() {
        return texts.keySet();
    }

    /**
     * Plans to write the specs, and to delete those of ours whose devices have gone. The backups must have been made.
     *
     * @param withChecksums whether to record that the specs are ours
     * @param runtime what must follow the specs before the files that they used to name are deleted
     */
    Transaction planWrites(
            OwnSpecs own, ConflictingSpecs.BackupWrites conflicts, boolean withChecksums, RuntimeChange runtime)
            throws IOException {
        List<Write> before = new ArrayList<>(conflicts.beforeSpec());
        List<Write> after = new ArrayList<>(conflicts.afterSpec());
        for (Map.Entry<HostPath, String> file : texts.entrySet()) {
            if (!file.getKey().equals(main())) {
                after.add(entries.text(file.getKey(), file.getValue(), own.isChecked(file.getKey())));
            }
        }
        for (HostPath file : own.filesIn(directory)) {
            if (!texts.containsKey(file)) {
                after.add(entries.removal(file));
            }
        }
        if (withChecksums) {
            OwnSpecs.ChecksumWrites checksums = own.planChecksums(directory, texts.values());
            before.add(0, checksums.beforeSpecs());
            checksums.afterSpecs().ifPresent(after::add);
        }
        Write main = entries.text(main(), Objects.requireNonNull(texts.get(main())), own.isChecked(main()));
        List<Write> ofStore = made.store().plan(made.hostFiles(), main).writes();
        int pruning = ofStore.indexOf(main) + 1;
        List<Write> specs = Lists.concat(before, Lists.concat(ofStore.subList(0, pruning), after));
        List<Write> then = runtime.writes(specs.stream().anyMatch(Write::isNeeded));
        return SetupPlanner.writing(Lists.concat(specs, Lists.concat(then, ofStore.subList(pruning, ofStore.size()))));
    }

    private void add(HostPath file, Spec spec) {
        texts.put(file, spec.text(SpecFormat.JSON));
        all.add(spec);
    }

    /** Returns a further spec. If it cannot be made that is only a warning, so that the host still gets its GPUs. */
    private static Optional<Spec> makeFurther(
            Machine host, DiscoverOptions further, GenerateOptions main, Findings findings) throws IOException {
        // The management spec has every GPU, and so would hand out those that were kept back.
        if (further.mode() == Mode.MANAGEMENT
                && !Set.of("all").containsAll(main.discovery().deviceIds())) {
            return Optional.empty();
        }
        GenerateOptions options = GenerateOptions.defaults()
                .withMaxVersion(main.maxVersion())
                .withDiscovery(further.withExcludes(main.discovery().excludes()));
        try {
            return Optional.of(HostSpec.make(host, options).spec());
        } catch (CdiException refusal) {
            refusal.findings().stream()
                    .filter(finding -> finding.severity() == Severity.ERROR)
                    .map(Findings::softened)
                    .forEach(findings::add);
            return Optional.empty();
        }
    }
}

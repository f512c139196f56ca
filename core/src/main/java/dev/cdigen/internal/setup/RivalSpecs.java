package dev.cdigen.internal.setup;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.generate.PreparedStore;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.internal.spec.SpecFile;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Sets aside the specs that would cancel or hide setup's, and brings them back.
 *
 * <p>Engines drop a device that two files in one directory define. So a rival beside our spec first takes our spec's
 * name and is then replaced, and at every moment exactly one file has the devices.
 */
final class RivalSpecs {
    private static final String ASIDE = ".cdigen-aside";
    private static final List<HostPath> DIRECTORIES = Catalog.USUAL_DIRECTORIES;

    /**
     * Writes for three moments of a transaction.
     *
     * @param keeping come before the record, whose presence so proves that nothing at our spec's name can be lost
     */
    record Takeover(List<Write> keeping, List<Write> beforeSpec, List<Write> afterSpec) {}

    private final Entries entries;
    private final Tree tree;

    RivalSpecs(Entries entries) {
        this.entries = entries;
        this.tree = entries.files().tree();
    }

    /**
     * Plans to make way for {@code spec} at {@code ours}.
     *
     * @param former where the last run wrote its spec, which needs no keeping
     */
    Takeover makeWay(Spec spec, HostPath ours, Optional<HostPath> former, Findings findings) throws IOException {
        Set<HostPath> rivals = defining(spec);
        boolean occupied = entries.exists(ours);
        if (occupied) {
            rivals.add(ours);
        }
        former.ifPresent(rivals::remove);
        Takeover plan = new Takeover(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (HostPath rival : rivals) {
            plan.keeping().add(entries.secondName(rival, aside(rival)));
            findings.add(Code.SPEC_SET_ASIDE.at(
                    rival, "this is kept as " + aside(rival).name(), Job.SETUP.with(Option.UNDO) + " puts it back"));
            if (!rival.parent().equals(ours.parent())) {
                plan.afterSpec().add(entries.removal(rival));
            } else if (!rival.equals(ours)) {
                plan.beforeSpec().add(occupied ? entries.removal(rival) : entries.move(rival, ours));
                occupied = true;
            }
        }
        return plan;
    }

    /** Plans to put back what was set aside, to take away our spec if there is one, and to clear its {@code store}. */
    Transaction giveWay(Optional<HostPath> ours, PreparedStore store) throws IOException {
        List<Write> elsewhere = new ArrayList<>();
        List<HostPath> beside = new ArrayList<>();
        for (HostPath original : setAside()) {
            if (ours.isPresent() && original.equals(ours.get())) {
                beside.add(0, original);
            } else if (!entries.exists(original)) {
                if (ours.isPresent() && original.parent().equals(ours.get().parent())) {
                    beside.add(original);
                } else {
                    elsewhere.add(entries.secondName(aside(original), original));
                }
            }
        }
        Transaction first = Transaction.of(SetupRecord.PATH.toString(), elsewhere);
        return ours.isEmpty() ? first : first.then(replace(ours.get(), beside, store));
    }

    /** Plans to delete the kept names. It comes last, so that an undo that was killed can be run again. */
    List<Write> forget() throws IOException {
        List<Write> writes = new ArrayList<>();
        for (HostPath original : setAside()) {
            writes.add(entries.removal(aside(original)));
        }
        return writes;
    }

    private Transaction replace(HostPath ours, List<HostPath> originals, PreparedStore store) throws IOException {
        if (originals.isEmpty()) {
            return store.planRemoval(entries.removal(ours));
        }
        HostPath first = originals.get(0);
        List<Write> rest = new ArrayList<>(first.equals(ours) ? List.of() : List.of(entries.move(ours, first)));
        for (HostPath original : originals.subList(1, originals.size())) {
            rest.add(entries.secondName(aside(original), original));
        }
        return store.planRemoval(entries.secondName(aside(first), ours)).then(Transaction.of(ours.toString(), rest));
    }

    private Set<HostPath> defining(Spec ours) throws IOException {
        Set<String> names = ours.devices().stream().map(Device::name).collect(Collectors.toSet());
        Set<HostPath> files = new TreeSet<>();
        for (SpecFile file : Catalog.read(tree.machine(), realDirectories()).files()) {
            file.spec()
                    .filter(spec -> spec.kind().equals(ours.kind()))
                    .filter(spec -> spec.devices().stream().map(Device::name).anyMatch(names::contains))
                    .ifPresent(rival -> files.add(HostPath.of(file.name())));
        }
        return files;
    }

    /** Returns the paths that the specs had. */
    private List<HostPath> setAside() throws IOException {
        List<HostPath> originals = new ArrayList<>();
        for (HostPath directory : realDirectories()) {
            tree.list(directory).stream()
                    .filter(name -> name.endsWith(ASIDE))
                    .forEach(
                            name -> originals.add(directory.append(name.substring(0, name.length() - ASIDE.length()))));
        }
        return originals;
    }

    private List<HostPath> realDirectories() throws IOException {
        Set<HostPath> real = new LinkedHashSet<>();
        for (HostPath directory : DIRECTORIES) {
            real.add(entries.files().realPath(directory));
        }
        return List.copyOf(real);
    }

    private static HostPath aside(HostPath original) {
        return HostPath.of(original + ASIDE);
    }
}

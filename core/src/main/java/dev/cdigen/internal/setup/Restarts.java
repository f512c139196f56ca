package dev.cdigen.internal.setup;

import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.edit.OrderlyStop;
import dev.cdigen.internal.edit.Replacement;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.engine.StartChecks;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The engines that still run with a config from before it was edited. They are noted in {@code /run}, so that a later
 * run knows of a restart that an earlier one left out, and of none that somebody has made since.
 */
public final class Restarts {
    static final Restarts NONE = new Restarts(List.of(), List.of(), List.of());

    /** The file of the restarts that are due. Only the local host has any. */
    private static final Path NOTES = Path.of("/run/cdigen.restarts");

    /** One run of an engine's unit. */
    record Due(String engine, String unit, String invocation) {}

    private final List<Due> noted;
    private final List<Due> due;
    private final List<String> byHand;

    private Restarts(List<Due> noted, List<Due> due, List<String> byHand) {
        this.noted = noted;
        this.due = due;
        this.byHand = byHand;
    }

    /** Returns what is due once these engines have been edited. One whose unit is not running needs nothing. */
    static Restarts after(List<Installation> edited, VisibleHost host) throws IOException {
        Optional<Systemd> systemd = Systemd.of(host);
        List<Due> noted = systemd.isPresent() ? stillDue(systemd.get()) : List.of();
        Set<Due> due = new LinkedHashSet<>(noted);
        List<String> byHand = new ArrayList<>();
        for (Installation engine : edited) {
            for (String unit : engine.layout().services()) {
                if (systemd.isPresent() && systemd.get().isLoaded(unit)) {
                    systemd.get().invocation(unit).ifPresent(id -> due.add(new Due(engine.name(), unit, id)));
                } else {
                    byHand.add(unit);
                }
            }
        }
        return new Restarts(noted, List.copyOf(due), byHand);
    }

    private static List<Due> stillDue(Systemd systemd) throws IOException {
        List<Due> due = new ArrayList<>();
        for (String line : Files.exists(NOTES) ? Text.read(NOTES).lines().toList() : List.<String>of()) {
            String[] words = line.split(" ", -1);
            if (words.length == 3 && systemd.invocation(words[1]).equals(Optional.of(words[2]))) {
                due.add(new Due(words[0], words[1], words[2]));
            }
        }
        return due;
    }

    /**
     * Returns why those that are due would not come back. It reads the host afresh, as the edits have been made.
     * It ignores an interruption, because a caller would take the exception to mean that the edits were rolled back.
     */
    public List<Finding> obstacles(Machine machine) throws IOException {
        return OrderlyStop.finishAndGet(() -> Lists.flatMap(
                due, each -> StartChecks.obstacles(HostEngines.named(each.engine(), new VisibleHost(machine)))));
    }

    List<Due> due() {
        return due;
    }

    /** Returns the units that await a restart. */
    public List<String> all() {
        return Stream.concat(due.stream().map(Due::unit), byHand.stream()).toList();
    }

    /** Returns those that this process cannot restart, since no systemd of its own runs them. */
    List<String> byHand() {
        return byHand;
    }

    /** Notes what is due. This comes before the edits, since a kill may follow any of them. */
    void save() throws IOException {
        write(due);
    }

    /** Goes back to the earlier notes, as the edits were not made. */
    void revert() throws IOException {
        write(noted);
    }

    /** Drops the notes of the units that have been restarted. */
    void dropRestarted(Systemd systemd) throws IOException {
        write(stillDue(systemd));
    }

    private void write(List<Due> all) throws IOException {
        if (!due.isEmpty()) {
            String text = all.stream()
                    .map(each -> each.engine() + " " + each.unit() + " " + each.invocation() + "\n")
                    .collect(Collectors.joining());
            Transaction.of(Replacement.plan(NOTES, NOTES.toString(), all.isEmpty() ? null : text))
                    .apply();
        }
    }
}

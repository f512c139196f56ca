package dev.cdigen.internal.setup;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.Replacement;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.engine.EngineRequest;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.engine.RunningEngine;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.installer.RuntimeInstaller;
import dev.cdigen.internal.state.SetupRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * The edits to the engines' configs. Each engine keeps its own undo record. If that already holds edits which are not
 * setup's, setup's go in setup's record instead, so that its undo takes back no more than it did.
 */
final class EngineEdits {
    private final Map<Installation, Change> changes = new LinkedHashMap<>();
    private final Set<String> editedEngines = new TreeSet<>();
    private final Set<String> restoredEngines = new TreeSet<>();
    private final UnwantedEdits unwanted;

    EngineEdits(
            List<Installation> engines,
            RuntimeInstaller runtime,
            boolean kubernetes,
            Optional<SetupRecord> previous,
            UnwantedEdits unwanted)
            throws IOException {
        this.unwanted = unwanted;
        previous.map(SetupRecord::editedEngines).ifPresent(editedEngines::addAll);
        for (Installation engine : engines) {
            Installation then = engine.on(runtime.after());
            EngineRequest request = runtime.request(engine, unwanted.specDirectory(), kubernetes);
            Change change = configure(then, request);
            if (editedEngines.contains(engine.name()) && unwanted.mayBeIn(engine)) {
                Optional<UnwantedEdits.Removal> removal = unwanted.planRemoval(then, request);
                change = removal.map(UnwantedEdits.Removal::change).orElse(change);
                removal.filter(planned -> !planned.leavesEdits())
                        .ifPresent(planned -> restoredEngines.add(engine.name()));
            }
            changes.put(engine, change);
            if (change.transaction().isNeeded() && !hasUndoRecord(engine)) {
                editedEngines.add(engine.name());
            }
        }
    }

    /** Returns the engines that this run edits, and those that run without what an earlier edit gave them. */
    List<Installation> changed() throws IOException {
        return Lists.filter(
                changes.keySet(),
                engine -> Objects.requireNonNull(changes.get(engine))
                                .transaction()
                                .isNeeded()
                        || RunningEngine.awaitsRestart(engine));
    }

    /** Returns the engines whose undo record holds setup's edits alone. */
    List<String> editedEngines() {
        return Lists.filter(editedEngines, name -> !restoredEngines.contains(name));
    }

    Transaction transaction(OwnFiles own, Findings findings) throws IOException {
        Transaction all = SetupPlanner.writing(List.of());
        for (Map.Entry<Installation, Change> each : changes.entrySet()) {
            Transaction edits = each.getValue().transaction();
            findings.addAll(each.getValue().findings());
            if (editedEngines.contains(each.getKey().name())) {
                all = all.then(edits);
            } else {
                if (unwanted.mayBeIn(each.getKey())
                        && own.editedEngines().contains(each.getKey().name())) {
                    unwanted.warnMixed(each.getKey());
                }
                replacements(edits)
                        .forEach(write -> own.recordEdit(each.getKey().name(), write));
                all = all.then(SetupPlanner.writing(edits.writes()));
            }
        }
        return all;
    }

    /** Plans to take back this run's edits to an engine, or, if it made none, those of the runs before. */
    Transaction planRollback(Installation engine) throws IOException {
        List<Replacement> reversals = new ArrayList<>();
        changes.forEach((edited, change) -> {
            if (edited.name().equals(engine.name())) {
                replacements(change.transaction()).forEach(write -> reversals.add(0, write.reversed()));
            }
        });
        return reversals.isEmpty() && editedEngines.contains(engine.name())
                ? engine.remove().transaction()
                : SetupPlanner.writing(reversals);
    }

    private static Change configure(Installation engine, EngineRequest request) throws IOException {
        try {
            return engine.configure(request);
        } catch (CdiException refusal) {
            throw new CdiException(Lists.map(refusal.findings(), finding -> withOwnFix(finding, engine)));
        }
    }

    /** Replaces the fix for a disabled CRI, since setup has no option that turns it on. */
    private static Finding withOwnFix(Finding finding, Installation engine) {
        if (!Code.CONTAINERD_CRI_DISABLED.matches(finding)) {
            return finding;
        }
        String fix = "add " + Option.SKIPPED_ENGINES.with(engine.name()) + ", or for Kubernetes turn CRI on first"
                + Advice.asRoot(Job.CONFIGURE.with(Option.ENABLE_CRI, Option.CDI_ONLY));
        return Findings.withFix(finding, fix);
    }

    static List<Replacement> replacements(Transaction edits) {
        return edits.writes().stream()
                .filter(Write::isNeeded)
                .map(Replacement.class::cast)
                .toList();
    }

    static boolean hasUndoRecord(Installation engine) throws IOException {
        try {
            return engine.remove().transaction().isNeeded();
        } catch (CdiException cannotBeUndone) {
            return true;
        }
    }
}

package dev.cdigen.internal.setup;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.HostFiles;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.edit.UndoRecord;
import dev.cdigen.internal.engine.EngineConfig;
import dev.cdigen.internal.engine.Engines;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.OverlayMachine;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.installer.RuntimeInstaller;
import dev.cdigen.internal.state.SetupRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The part of an undo that restores the engines' configs from their own undo records, and names the edits that stay. */
final class EngineUndo {
    private final VisibleHost host;
    private final Findings findings;
    private final Set<String> undone = new HashSet<>();
    private final List<Installation> changed = new ArrayList<>();
    private Transaction transaction = SetupPlanner.writing(List.of());
    private boolean hasLostRecord;
    private boolean hasEditsLeft;

    /** Plans for the engines of {@code record}. Those {@code inOwnRecord} are restored by {@link OwnFiles}. */
    EngineUndo(VisibleHost host, Optional<SetupRecord> record, List<String> inOwnRecord, Findings findings)
            throws IOException {
        this.host = host;
        this.findings = findings;
        for (String name : record.map(SetupRecord::editedEngines).orElse(List.of())) {
            undo(HostEngines.named(name, host), record.orElseThrow());
        }
        for (String name : inOwnRecord) {
            changed.add(HostEngines.named(name, host));
        }
    }

    Transaction transaction() {
        return transaction;
    }

    /** Returns the engines whose config the undo changes. */
    List<Installation> changed() {
        return changed;
    }

    /** Returns whether an engine keeps setup's edits, since its undo record is lost. */
    boolean hasLostRecord() {
        return hasLostRecord;
    }

    /** Returns whether an engine keeps edits that a later undo can take back. */
    boolean hasEditsLeft() {
        return hasEditsLeft;
    }

    /**
     * Reports each engine that has recorded edits which setup's records do not list.
     *
     * @param mayBeSetups whether those records are incomplete, which makes it an error
     */
    void reportOtherEdits(boolean mayBeSetups) throws IOException {
        for (Installation engine : Engines.find(host)) {
            if (engine.user().isEmpty() && !undone.contains(engine.name()) && EngineEdits.hasUndoRecord(engine)) {
                findings.add(Findings.withSeverity(
                        mayBeSetups ? Severity.ERROR : Severity.NOTE,
                        Code.EDIT_NOT_UNDONE.at(
                                engine.name(),
                                "its config keeps edits by cdigen that setup has no record of making",
                                "to undo those too, run"
                                        + Advice.asRoot(Job.REMOVE.with(Option.ENGINE_NAME.with(engine.name()))))));
            }
        }
    }

    private void undo(Installation engine, SetupRecord record) throws IOException {
        Change removal = engine.remove();
        undone.add(engine.name());
        findings.addAll(removal.findings());
        transaction = transaction.then(removal.transaction());
        boolean isIncomplete = removal.findings().stream().anyMatch(finding -> finding.severity() == Severity.ERROR);
        hasEditsLeft |= isIncomplete;
        if (removal.transaction().isNeeded()) {
            changed.add(engine);
        }
        if (!isIncomplete && (!removal.transaction().writesAnything() || !isConfigured(asRecorded(engine), record))) {
            reportLostRecord(engine, record);
        }
    }

    /** Returns the engine as its undo record last saw it. If that lacks setup's edits, the record is out of date. */
    private static Installation asRecorded(Installation engine) throws IOException {
        HostFiles files = new HostFiles(engine.host().tree());
        UndoRecord recorded = engine.edits().record();
        Map<HostPath, Optional<String>> texts = new HashMap<>();
        for (HostPath file : recorded.files()) {
            texts.put(files.realPath(file), recorded.lastWritten(file));
        }
        return engine.on(new VisibleHost(new OverlayMachine(engine.host().machine(), texts, Set.of())));
    }

    /** Reports an engine whose record lacks setup's edits, if it is still as setup left it. After a killed run it is not. */
    private void reportLostRecord(Installation engine, SetupRecord record) throws IOException {
        List<String> files = engine.readable().map(EngineConfig::files).orElse(List.of());
        if (!files.isEmpty() && isConfigured(engine, record)) {
            hasLostRecord = true;
            findings.add(Code.EDIT_NOT_UNDONE.at(
                    engine.name(),
                    "its undo record is missing or out of date, so setup's edits stay in its config: "
                            + String.join(", ", files),
                    "take them out by hand, if they are not wanted"));
        }
    }

    private static boolean isConfigured(Installation engine, SetupRecord record) throws IOException {
        try {
            RuntimeInstaller runtime =
                    new RuntimeInstaller(engine.host(), List.of(engine), RuntimeInstaller.Toolkit.AS_IT_IS, List.of());
            return !engine.configure(runtime.request(
                            engine,
                            record.specDirectory(),
                            SetupChoices.of(record).kubernetes()))
                    .transaction()
                    .isNeeded();
        } catch (CdiException needsEdits) {
            return false;
        }
    }
}

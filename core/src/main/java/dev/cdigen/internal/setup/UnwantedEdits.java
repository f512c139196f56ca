package dev.cdigen.internal.setup;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.HostFiles;
import dev.cdigen.internal.edit.TextEdit;
import dev.cdigen.internal.edit.UndoJournal;
import dev.cdigen.internal.engine.EngineRequest;
import dev.cdigen.internal.engine.Engines;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.finding.MarkedText;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.OverlayMachine;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Takes back the handler once Kubernetes has been turned off. It undoes all of setup's edits to an engine, and makes
 * again those that are still wanted.
 *
 * @param specDirectory the one that the engines must read
 * @param dropsHandler whether an earlier run may have had Kubernetes on, and this one has not
 */
record UnwantedEdits(HostPath specDirectory, boolean dropsHandler, Findings findings) {
    /** Where containerd and CRI-O keep a directory for each running container of a pod. */
    private static final List<HostPath> POD_TASKS = List.of(
            HostPath.of("/run/containerd/io.containerd.runtime.v2.task/k8s.io"),
            HostPath.of("/run/containers/storage/overlay-containers"));

    /** @param leavesEdits whether the engine still has any of setup's afterwards */
    record Removal(Change change, boolean leavesEdits) {}

    /** Returns whether an option has been turned off that may have edited this engine. */
    boolean mayBeIn(Installation engine) {
        return dropsHandler && Engines.servesPods(engine) && !Engines.findsRuntimeItself(engine);
    }

    /** Plans for an engine whose undo record setup began. Returns nothing if its edits are all wanted, or must stay. */
    Optional<Removal> planRemoval(Installation engine, EngineRequest wanted) throws IOException {
        try {
            return plan(engine, wanted);
        } catch (CdiException refusal) {
            Finding first = refusal.findings().get(0);
            warn(engine, MarkedText.of(first).message(), MarkedText.of(first).fix());
            return Optional.empty();
        }
    }

    /** Warns that an engine keeps the edits, since they cannot be told from others. */
    void warnMixed(Installation engine) {
        warn(
                engine,
                "cdigen has made other edits to this config too",
                "take them out by hand, or run " + Job.SETUP.with(Option.UNDO) + " and set up again");
    }

    private Optional<Removal> plan(Installation engine, EngineRequest wanted) throws IOException {
        Change undo = engine.remove();
        Installation undone = after(undo, engine);
        Change redo = undone.configure(wanted);
        if (!undo.transaction().isNeeded() || isAsNow(undo, redo)) {
            return Optional.empty();
        }
        // The handler is plain runc if NVIDIA's toolkit was there when it was added.
        boolean holdsOnlySetupsEdits = Lists.any(
                List.of(wanted, EngineRequest.of(specDirectory)),
                earlier -> isAsNow(undo, undone.configure(earlier.withName(true))));
        if (!holdsOnlySetupsEdits
                || undo.findings().stream().anyMatch(finding -> finding.severity() != Severity.NOTE)) {
            warnMixed(engine);
            return Optional.empty();
        }
        if (hasRunningPods(engine.host())) {
            warn(
                    engine,
                    "running pods may use the handler nvidia",
                    "once no pod runs on this node, set up again"
                            + Advice.asRoot(Job.SETUP.with(Option.KUBERNETES.with(false))));
            return Optional.empty();
        }
        return Optional.of(new Removal(
                new Change(undo.transaction().then(redo.transaction()), redo.findings(), undo.restart()),
                redo.transaction().isNeeded()));
    }

    private void warn(Installation engine, String reason, String fix) {
        findings.add(Findings.withSeverity(
                Severity.WARNING,
                Code.EDIT_NOT_UNDONE.at(
                        engine.name(), "its config keeps the edits of an option that is now off: " + reason, fix)));
    }

    /** Returns the engine as it will be after {@code undo}, which also deletes its undo record. */
    private static Installation after(Change undo, Installation engine) throws IOException {
        HostFiles files = new HostFiles(engine.host().tree());
        Map<HostPath, Optional<String>> texts = new HashMap<>();
        texts.put(files.realPath(new UndoJournal(files, engine.layout().undoSubject()).path()), Optional.empty());
        for (TextEdit edit : edits(undo)) {
            texts.put(files.realPath(edit.file()), edit.after());
        }
        return engine.on(new VisibleHost(new OverlayMachine(engine.host().machine(), texts, Set.of())));
    }

    /** Returns whether the files have the same settings after both changes as before them. */
    private static boolean isAsNow(Change undo, Change redo) {
        Map<HostPath, List<String>> now = new HashMap<>();
        Map<HostPath, List<String>> then = new HashMap<>();
        List<TextEdit> both = new ArrayList<>(edits(undo));
        both.addAll(edits(redo));
        for (TextEdit edit : both) {
            now.putIfAbsent(edit.file(), sortedLines(edit.before()));
            then.put(edit.file(), sortedLines(edit.after()));
        }
        return now.equals(then);
    }

    /** Ignores the order of lines, since an edit that is made again may land behind one that others have added. */
    private static List<String> sortedLines(Optional<String> text) {
        return text.orElse("")
                .lines()
                .map(line -> line.replace(",", "").strip())
                .filter(line -> !line.isEmpty())
                .sorted()
                .toList();
    }

    private static List<TextEdit> edits(Change change) {
        return EngineEdits.replacements(change.transaction()).stream()
                .map(write -> write.asEdit(""))
                .toList();
    }

    private static boolean hasRunningPods(VisibleHost host) throws IOException {
        for (HostPath tasks : POD_TASKS) {
            if (!host.peekList(tasks).isEmpty()) {
                return true;
            }
        }
        return false;
    }
}

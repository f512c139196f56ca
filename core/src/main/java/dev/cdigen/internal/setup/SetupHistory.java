package dev.cdigen.internal.setup;

import dev.cdigen.finding.CdiException;
import dev.cdigen.internal.edit.Entries;
import dev.cdigen.internal.state.SetupRecord;
import dev.cdigen.internal.state.SetupRecordJson;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What is known of earlier set-ups. Either source may be lost, or have been restored from an older backup.
 *
 * @param current what {@code setup.json} holds
 * @param lastWritten the copy of it in the undo record
 */
record SetupHistory(Optional<SetupRecord> current, Optional<SetupRecord> lastWritten) {
    /**
     * Reads both.
     *
     * @param skipDamaged whether a {@code setup.json} that cannot be used counts as lost
     * @throws CdiException if it cannot be used, and is not to be skipped
     */
    static SetupHistory read(Entries entries, boolean skipDamaged) throws IOException {
        try {
            return new SetupHistory(SetupRecord.read(entries.files().tree()), readLastWritten(entries));
        } catch (CdiException damaged) {
            if (skipDamaged) {
                return new SetupHistory(Optional.empty(), readLastWritten(entries));
            }
            throw damaged;
        }
    }

    /** Returns the current record, or else the copy, with the edited engines of both. */
    Optional<SetupRecord> merged() {
        List<String> engines = both().flatMap(record -> record.editedEngines().stream())
                .distinct()
                .toList();
        return both().findFirst().map(record -> record.withEditedEngines(engines));
    }

    /** Returns whether either source has the device plugin running. */
    boolean hadKubernetes() {
        return both().anyMatch(record -> SetupChoices.of(record).kubernetes());
    }

    boolean hadTakeOver() {
        return both().anyMatch(record -> SetupChoices.of(record).takeOver());
    }

    /** Returns whether {@code setup.json} shows edits that the undo record has not heard of. */
    boolean isUndoRecordStale() {
        if (current.isEmpty() || lastWritten.isEmpty()) {
            return false;
        }
        SetupChoices now = SetupChoices.of(current.get());
        SetupChoices recorded = SetupChoices.of(lastWritten.get());
        return (now.kubernetes() && !recorded.kubernetes()) || (now.takeOver() && !recorded.takeOver());
    }

    private Stream<SetupRecord> both() {
        return Stream.concat(current.stream(), lastWritten.stream());
    }

    /** Returns nothing if the copy cannot be used. Whatever needs the undo record itself reports why. */
    private static Optional<SetupRecord> readLastWritten(Entries entries) throws IOException {
        try {
            return new OwnFiles(entries).lastWritten(SetupRecord.PATH).map(SetupRecordJson::read);
        } catch (CdiException | AccessDeniedException unusable) {
            return Optional.empty();
        }
    }
}

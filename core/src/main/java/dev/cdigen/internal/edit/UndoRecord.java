package dev.cdigen.internal.edit;

import dev.cdigen.internal.host.HostPath;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Each file's text before and after every edit so far.
 *
 * @param subject the file that the record lies beside
 * @param edits oldest first; others may have changed a file between two of them
 * @param directories those that were created for our files
 */
public record UndoRecord(HostPath subject, List<TextEdit> edits, List<HostPath> directories) {
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    /** Takes an edit back out of a text that others have changed since. */
    public interface Merge {
        /** Tells {@code edits} of whatever has to stay. */
        String without(TextEdit edit, String text, Edits edits);
    }

    static UndoRecord empty(HostPath subject) {
        return new UndoRecord(subject, List.of(), List.of());
    }

    public List<HostPath> files() {
        return edits.stream().map(TextEdit::file).distinct().toList();
    }

    public List<TextEdit> editsOf(HostPath file) {
        return edits.stream().filter(edit -> edit.file().equals(file)).toList();
    }

    /** Returns the text that the newest edit put in a file, whatever has become of it since. */
    public Optional<String> lastWritten(HostPath file) {
        return editsOf(file).stream().reduce((earlier, later) -> later).flatMap(TextEdit::after);
    }

    /**
     * Returns a file's text with its edits taken back, newest first. One that nobody else has changed is back to the
     * byte, and one that somebody has deleted stays so.
     *
     * @param partlyStays the edits that go through {@code merge} even then, since something else has come to need them
     */
    public Optional<String> undo(
            HostPath file, Optional<String> current, Merge merge, Edits plan, Predicate<TextEdit> partlyStays) {
        List<TextEdit> own = editsOf(file);
        Optional<String> text = current;
        for (int i = own.size() - 1; i >= 0; i--) {
            TextEdit edit = own.get(i);
            if (text.equals(edit.before()) || (text.equals(edit.after()) && !partlyStays.test(edit))) {
                text = edit.before();
            } else if (text.isPresent() && lacksOnlyTheMark(edit, text.get())) {
                text = edit.before().map(before -> BYTE_ORDER_MARK + before);
            } else {
                text = text.map(changed -> merge.without(edit, changed, plan));
            }
        }
        return text;
    }

    /** Setup's record of release 0.2.0 has an engine's config without its byte-order mark. */
    private static boolean lacksOnlyTheMark(TextEdit edit, String text) {
        return text.equals(BYTE_ORDER_MARK + edit.after().orElseThrow());
    }

    /** Returns the record of these files alone. */
    UndoRecord only(Set<HostPath> files) {
        return new UndoRecord(
                subject,
                edits.stream().filter(edit -> files.contains(edit.file())).toList(),
                directories);
    }

    UndoRecord with(List<TextEdit> more, List<HostPath> created) {
        List<TextEdit> all = new ArrayList<>(edits);
        for (TextEdit edit : more) {
            // A file that is back where an earlier edit found it needs none of the edits from there on. So the record
            // does not grow under a tool that resets the file before every run.
            Predicate<TextEdit> sameFile = earlier -> earlier.file().equals(edit.file());
            all.stream()
                    .filter(sameFile.and(earlier -> earlier.before().equals(edit.before())))
                    .findFirst()
                    .ifPresent(
                            same -> all.subList(all.indexOf(same), all.size()).removeIf(sameFile));
            all.add(edit);
        }
        return new UndoRecord(
                subject,
                all,
                Stream.concat(directories.stream(), created.stream()).distinct().toList());
    }
}

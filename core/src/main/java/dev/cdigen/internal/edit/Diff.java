package dev.cdigen.internal.edit;

import java.util.function.UnaryOperator;

/** A way to show a change of text. All but {@link #FULL} are for files that may hold secrets, and show no context. */
public interface Diff {
    /** Every changed line, with three of context. */
    Diff FULL = (name, before, after) -> UnifiedDiff.of(name, before, after, 3);

    /** The settings that change, by their keys. Text that is neither JSON nor TOML is shown as by {@link #NEW_LINES}. */
    Diff SETTINGS =
            (name, before, after) -> ChangedSettings.diff(name, Format.of(name, before, after), before, after, false);

    /** The lines that cdigen writes, and only the keys of those that they replace. */
    Diff NEW_LINES = (name, before, after) -> ChangedSettings.diff(name, Format.LINES, before, after, false);

    /** No content at all. */
    Diff HIDDEN = (name, before, after) -> UnifiedDiff.of(name, "", "(hidden, as the content is private)\n", 0);

    String of(String name, String before, String after);

    /** Returns the diff of the lines that {@code summary} makes of each text. */
    static Diff ofSummaries(UnaryOperator<String> summary) {
        return (name, before, after) -> UnifiedDiff.of(name, summary.apply(before), summary.apply(after), 0);
    }

    /** Returns a diff that is cut short, for a long text such as a spec, which would bury the diffs of the configs. */
    default Diff shortened() {
        return (name, before, after) -> UnifiedDiff.shortened(of(name, before, after));
    }
}

package dev.cdigen.internal.edit;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.JsonEditor;
import dev.cdigen.internal.text.Node;
import dev.cdigen.internal.text.SyntaxException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Takes one of our edits out of a file that others have changed since. What they changed again stays. */
final class Reverter {
    private final TextEdit edit;
    private final Findings findings;

    private Reverter(TextEdit edit, Findings findings) {
        this.edit = edit;
        this.findings = findings;
    }

    static String of(TextEdit edit, String text, Findings findings) {
        Reverter reversal = new Reverter(edit, findings);
        String after = edit.after().orElseThrow();
        if (isJsonObject(after) && isJsonObject(text)) {
            String before = edit.before().filter(Reverter::isJsonObject).orElse("{}");
            return reversal.members(before, after, text, List.of());
        }
        return edit.before()
                .map(before -> reversal.lines(before, after, text))
                .orElseGet(() -> reversal.kept(text, "this file"));
    }

    /** Goes by value, since programs that add a setting to a JSON file lay the whole of it out anew. */
    private String members(String before, String after, String current, List<String> object) {
        Set<String> names = new LinkedHashSet<>(JsonEditor.names(after, object));
        names.addAll(JsonEditor.names(before, object));
        String text = current;
        for (String name : names) {
            List<String> key = Stream.concat(object.stream(), Stream.of(name)).toList();
            if (value(before, key).equals(value(after, key))
                    || value(before, key).equals(value(text, key))) {
                continue;
            }
            if (value(text, key).equals(value(after, key))) {
                Optional<String> old = JsonEditor.get(before, key);
                text = old.isPresent() ? JsonEditor.set(text, key, old.get()) : JsonEditor.remove(text, key);
            } else if (!JsonEditor.names(after, key).isEmpty()
                    && !JsonEditor.names(text, key).isEmpty()) {
                text = members(before, after, text, key);
            } else if (value(text, key).isPresent()) {
                text = kept(text, String.join(".", key));
            }
        }
        return text;
    }

    /** Swaps the run of lines that the edit changed, if that is still there, and only once. */
    private String lines(String before, String after, String current) {
        List<String> old = linesOf(before);
        List<String> ours = linesOf(after);
        while (!old.isEmpty() && !ours.isEmpty() && old.get(0).equals(ours.get(0))) {
            old.remove(0);
            ours.remove(0);
        }
        while (!old.isEmpty() && !ours.isEmpty() && old.get(old.size() - 1).equals(ours.get(ours.size() - 1))) {
            old.remove(old.size() - 1);
            ours.remove(ours.size() - 1);
        }
        String run = String.join("", ours);
        return current.contains(run) && current.indexOf(run) == current.lastIndexOf(run)
                ? current.replace(run, String.join("", old))
                : kept(current, "our edit");
    }

    private String kept(String text, String what) {
        findings.add(Code.UNDO_EDIT_KEPT.at(
                edit.file(),
                what + " stays, because of changes made since",
                "take it out by hand if it is not needed"));
        return text;
    }

    private static List<String> linesOf(String text) {
        return new ArrayList<>(List.of(text.split("(?<=\n)", -1)));
    }

    private static Optional<String> value(String text, List<String> key) {
        return JsonEditor.get(text, key).flatMap(Reverter::parsed).map(Json::text);
    }

    private static boolean isJsonObject(String text) {
        return parsed(text).filter(Node.Mapping.class::isInstance).isPresent();
    }

    private static Optional<Node> parsed(String text) {
        try {
            return Optional.of(Json.parse(text));
        } catch (SyntaxException notJson) {
            return Optional.empty();
        }
    }
}

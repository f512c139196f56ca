package dev.cdigen.internal.edit;

import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.Node;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.internal.text.Text;
import dev.cdigen.internal.text.TomlFile;
import java.util.Optional;
import java.util.stream.Stream;

/** The syntax of a config, which decides how an edit to it is shown and undone. */
enum Format {
    JSON,
    TOML,
    /** Anything else, such as a unit, a template or YAML. */
    LINES;

    /** Returns the format that both texts have. A unit can pass for TOML, but may repeat a key. */
    static Format of(String file, String before, String after) {
        return Stream.of(JSON, TOML)
                .filter(format -> !file.contains("/systemd/") && format.accepts(before) && format.accepts(after))
                .findFirst()
                .orElse(LINES);
    }

    /** Every format accepts a blank text, which has no settings. */
    boolean accepts(String text) {
        return this == LINES || isBlank(text) || (this == JSON ? json(text) : toml("", text)).isPresent();
    }

    static boolean isBlank(String text) {
        return Text.withoutByteOrderMark(text).isBlank();
    }

    /** Returns nothing unless the text is a JSON object. */
    static Optional<Node> json(String text) {
        try {
            return Optional.of(Json.parse(text)).filter(Node.Mapping.class::isInstance);
        } catch (SyntaxException notJson) {
            return Optional.empty();
        }
    }

    static Optional<TomlFile> toml(String file, String text) {
        try {
            return Optional.of(TomlFile.parse(file, text));
        } catch (SyntaxException notToml) {
            return Optional.empty();
        }
    }
}

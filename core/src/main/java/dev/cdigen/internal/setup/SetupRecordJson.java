package dev.cdigen.internal.setup;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.JsonObject;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.internal.text.SyntaxException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tools.jackson.core.JsonGenerator;

/** A {@link SetupRecord} as it is stored. Every later release must open each version. */
final class SetupRecordJson {
    private static final int VERSION = 1;
    private static final Set<String> KEYS = Set.of(
            "version",
            "engines",
            "skippedEngines",
            "kubernetes",
            "takeOver",
            "nvidiaSmi",
            "chosen",
            "picked",
            "specDirectory",
            "gpus",
            "editedEngines");

    private SetupRecordJson() {}

    static String write(SetupRecord record) {
        SetupChoices choices = record.choices();
        return Json.write(json -> {
            json.writeStartObject();
            json.writeNumberProperty("version", VERSION);
            write(json, "engines", choices.engines());
            write(json, "skippedEngines", choices.skippedEngines());
            json.writeBooleanProperty("kubernetes", choices.kubernetes());
            json.writeBooleanProperty("takeOver", choices.takeOver());
            choices.nvidiaSmi().ifPresent(path -> json.writeStringProperty("nvidiaSmi", path));
            write(json, "chosen", choices.spec());
            write(json, "picked", record.picked());
            json.writeStringProperty("specDirectory", record.specDirectory().toString());
            json.writeNumberProperty("gpus", record.gpus());
            write(json, "editedEngines", record.editedEngines());
            json.writeEndObject();
        });
    }

    private static void write(JsonGenerator json, String name, SpecChoices options) {
        json.writeObjectPropertyStart(name);
        for (StoredOption stored : StoredOption.ALL) {
            Optional.ofNullable(options.words().get(stored.option()))
                    .ifPresent(words -> write(json, stored.key(), words));
        }
        json.writeEndObject();
    }

    private static void write(JsonGenerator json, String name, List<String> words) {
        json.writeName(name).writeRawValue(Json.onOneLine(words));
    }

    static SetupRecord read(String text) {
        try {
            return read(new JsonObject(Json.parse(text)));
        } catch (SyntaxException e) {
            throw Code.SETUP_RECORD_INVALID.refusal(
                    SetupRecord.PATH + ":" + e.line(),
                    e.problem(),
                    "correct it, or start afresh with " + Job.SETUP.with(Option.RESET));
        }
    }

    private static SetupRecord read(JsonObject root) throws SyntaxException {
        long version = root.number("version");
        if (version != VERSION) {
            throw Code.SETUP_RECORD_INVALID.refusal(
                    SetupRecord.PATH,
                    "this has version " + version + ", and this cdigen reads up to " + VERSION,
                    "use the newer cdigen that wrote it");
        }
        for (String key : root.names()) {
            if (!KEYS.contains(key)) {
                throw new SyntaxException(
                        root.require(key).line(), Quoted.of(key) + ": this release has no such setting");
            }
        }
        if (!root.text("specDirectory").startsWith("/")) {
            throw root.invalid("\"specDirectory\" must be an absolute path");
        }
        return new SetupRecord(
                new SetupChoices(
                        root.texts("engines"),
                        root.texts("skippedEngines"),
                        root.flag("kubernetes"),
                        root.flag("takeOver"),
                        Optional.of(root.text("nvidiaSmi")).filter(path -> !path.isEmpty()),
                        options(root.object("chosen"))),
                options(root.object("picked")),
                HostPath.of(root.text("specDirectory")),
                root.smallNumber("gpus"),
                root.texts("editedEngines"));
    }

    /** An unknown option is refused, since it may be a later release's way of keeping something from containers. */
    private static SpecChoices options(JsonObject object) throws SyntaxException {
        Map<Option, List<String>> words = new EnumMap<>(Option.class);
        for (String key : object.names()) {
            try {
                StoredOption stored = StoredOption.ALL.stream()
                        .filter(known -> known.key().equals(key))
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException("this release has no such option"));
                words.put(stored.option(), stored.requireValid(object.texts(key)));
            } catch (IllegalArgumentException e) {
                throw new SyntaxException(object.require(key).line(), Quoted.of(key) + ": " + e.getMessage());
            }
        }
        return new SpecChoices(words);
    }
}

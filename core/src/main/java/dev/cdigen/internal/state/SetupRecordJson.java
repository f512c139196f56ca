package dev.cdigen.internal.state;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionValues;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.JsonObject;
import dev.cdigen.internal.text.Members;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.internal.text.SyntaxException;
import java.util.List;
import java.util.Set;

/** A {@link SetupRecord} as it is stored. Every later release must open each version. */
public final class SetupRecordJson {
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

    public static String write(SetupRecord record) {
        OptionValues chosen = record.chosen();
        return Members.with("version", VERSION)
                .and("engines", Json.inline(chosen.get(Key.ENGINES)))
                .and("skippedEngines", Json.inline(chosen.get(Key.SKIPPED_ENGINES)))
                .and("kubernetes", chosen.get(Key.KUBERNETES))
                .and("takeOver", chosen.get(Key.TAKE_OVER))
                .and("nvidiaSmi", chosen.find(Key.NVIDIA_SMI))
                .and("chosen", stored(chosen))
                .and("picked", stored(record.picked()))
                .and("specDirectory", record.specDirectory())
                .and("gpus", record.gpus())
                .and("editedEngines", Json.inline(record.editedEngines()))
                .toJson();
    }

    private static Members stored(OptionValues options) {
        Members stored = new Members();
        options.only(Key::shapesSpec).keys().forEach(key -> stored.and(key.name(), Json.inline(options.stored(key))));
        return stored;
    }

    public static SetupRecord read(String text) {
        try {
            return read(new JsonObject(Json.parse(text)));
        } catch (SyntaxException e) {
            throw Code.SETUP_RECORD_INVALID.refusal(
                    SetupRecord.PATH + ":" + e.line(),
                    e.problem(),
                    "correct it, or run " + Job.SETUP.with(Option.RESET) + " with every option that you still want");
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
        OptionValues chosen = options(root.object("chosen"))
                .with(Key.ENGINES, root.texts("engines"))
                .with(Key.SKIPPED_ENGINES, root.texts("skippedEngines"))
                .with(Key.KUBERNETES, root.flag("kubernetes"))
                .with(Key.TAKE_OVER, root.flag("takeOver"))
                .withOperands(Key.NVIDIA_SMI, List.of(root.text("nvidiaSmi")));
        return new SetupRecord(
                chosen,
                options(root.object("picked")),
                HostPath.of(root.text("specDirectory")),
                root.smallNumber("gpus"),
                root.texts("editedEngines"));
    }

    /** An unknown option is refused, since it may be a later release's way of keeping something from containers. */
    private static OptionValues options(JsonObject object) throws SyntaxException {
        OptionValues options = OptionValues.NONE;
        for (String name : object.names()) {
            try {
                Key<?> key = Lists.first(
                                Key.all(),
                                known -> known.shapesSpec() && known.name().equals(name))
                        .orElseThrow(() -> new IllegalArgumentException("is no option of this release"));
                options = options.withStored(key, object.texts(name));
            } catch (IllegalArgumentException e) {
                throw new SyntaxException(object.require(name).line(), Quoted.of(name) + " " + e.getMessage());
            }
        }
        return options;
    }
}

package dev.cdigen.internal.containerd;

import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.JsonObject;
import dev.cdigen.internal.text.SyntaxException;
import java.util.List;
import java.util.Locale;

/** Stands for a base spec in a diff. The file has hundreds of lines, and its parent's variables may be secret. */
final class BaseSpecSummary {
    private BaseSpecSummary() {}

    static String of(String text) {
        if (text.isEmpty()) {
            return "";
        }
        String checksum = String.format(Locale.ROOT, "checksum %08x\n", text.hashCode());
        try {
            return parts(new JsonObject(Json.parse(text))) + checksum;
        } catch (SyntaxException damaged) {
            return "no base spec of ours\n" + checksum;
        }
    }

    private static String parts(JsonObject spec) throws SyntaxException {
        StringBuilder lines = new StringBuilder("a base spec for ")
                .append(String.join(", ", spec.object(BaseSpec.KEY).texts("devices")))
                .append('\n');
        for (JsonObject node : spec.has("linux") ? spec.object("linux").objects("devices") : List.<JsonObject>of()) {
            lines.append(
                    "node " + node.text("path") + " " + node.number("major", 0) + ":" + node.number("minor", 0) + "\n");
        }
        return lines + "mounts: " + spec.objects("mounts").size() + "\n";
    }
}

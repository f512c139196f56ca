package dev.cdigen.internal.text;

import java.util.ArrayList;
import java.util.List;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.PrettyPrinter;

/**
 * One member or item to a line, indented by two. Jackson's own printer can do this, but creating it makes Java generate
 * code, which costs a twentieth of a whole run.
 */
final class JsonLayout implements PrettyPrinter {
    private final List<String> lineStarts = new ArrayList<>(List.of("\n"));
    private int depth;

    @Override
    public void writeRootValueSeparator(JsonGenerator json) {
        newLine(json);
    }

    @Override
    public void writeStartObject(JsonGenerator json) {
        open(json, '{');
    }

    @Override
    public void beforeObjectEntries(JsonGenerator json) {
        newLine(json);
    }

    @Override
    public void writeObjectNameValueSeparator(JsonGenerator json) {
        json.writeRaw(": ");
    }

    @Override
    public void writeObjectEntrySeparator(JsonGenerator json) {
        newLine(json.writeRaw(','));
    }

    @Override
    public void writeEndObject(JsonGenerator json, int count) {
        close(json, count, '}');
    }

    @Override
    public void writeStartArray(JsonGenerator json) {
        open(json, '[');
    }

    @Override
    public void beforeArrayValues(JsonGenerator json) {
        newLine(json);
    }

    @Override
    public void writeArrayValueSeparator(JsonGenerator json) {
        newLine(json.writeRaw(','));
    }

    @Override
    public void writeEndArray(JsonGenerator json, int count) {
        close(json, count, ']');
    }

    private void open(JsonGenerator json, char bracket) {
        json.writeRaw(bracket);
        if (++depth == lineStarts.size()) {
            lineStarts.add("\n" + "  ".repeat(depth));
        }
    }

    private void close(JsonGenerator json, int count, char bracket) {
        depth--;
        if (count > 0) {
            newLine(json);
        }
        json.writeRaw(bracket);
    }

    private void newLine(JsonGenerator json) {
        json.writeRaw(lineStarts.get(depth));
    }
}

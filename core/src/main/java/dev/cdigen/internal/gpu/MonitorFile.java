package dev.cdigen.internal.gpu;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.JsonObject;
import dev.cdigen.internal.text.Members;
import dev.cdigen.internal.text.SyntaxException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** The files through which the GPU monitor tells the device plugin and the doctor what they may not find out themselves. */
public enum MonitorFile {
    /** Holds a {@link GpuLayout}. */
    LAYOUT("gpus.json", "cdigen-gpus"),

    /** Holds {@link GpuFaults}. */
    FAULTS("faults.json", "cdigen-gpu-faults");

    /** Exists on a node that has a monitor, even before that has written anything. */
    public static final HostPath DIRECTORY = HostPath.of("/run/cdigen-gpu-monitor");

    /** Where the monitor puts the labels, for the local source of Node Feature Discovery. The format is that program's. */
    public static final HostPath LABELS = HostPath.of("/etc/kubernetes/node-feature-discovery/features.d/cdigen");

    private static final int VERSION = 1;

    private final String fileName;
    private final String format;

    interface Parser<T> {
        T parse(JsonObject root) throws SyntaxException;
    }

    MonitorFile(String fileName, String format) {
        this.fileName = fileName;
        this.format = format;
    }

    public HostPath path() {
        return DIRECTORY.append(fileName);
    }

    String text(Members members) {
        return Members.with("format", format)
                .and("version", VERSION)
                .andAll(members)
                .toJson();
    }

    <T> Optional<T> read(Tree host, Parser<T> parser) throws IOException {
        Optional<String> text = host.text(path());
        if (text.isEmpty()) {
            return Optional.empty();
        }
        try {
            JsonObject root = new JsonObject(Json.parse(text.get()));
            if (!root.text("format").equals(format) || root.number("version") != VERSION) {
                throw root.invalid("not version " + VERSION + " of " + format + ", which this release reads");
            }
            return Optional.of(parser.parse(root));
        } catch (SyntaxException e) {
            // Only a warning, so that the plugin waits for a sound file.
            throw new CdiException(List.of(Findings.softened(Code.IO_FAILED.at(
                    path() + ":" + e.line(),
                    e.problem(),
                    "restart the GPU monitor, which writes it again"
                            + Advice.asRoot("systemctl restart cdigen-gpu-monitor")))));
        }
    }
}

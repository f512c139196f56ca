package dev.cdigen.internal.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.internal.text.Json;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import tools.jackson.core.JsonGenerator;

/** Writes the snapshot format that {@code docs/snapshots.md} describes. */
final class SnapshotWriter {
    static final String FORMAT = "cdigen-snapshot";
    static final int VERSION = 1;

    private final JsonGenerator json;
    private final Snapshot snapshot;

    private SnapshotWriter(JsonGenerator json, Snapshot snapshot) {
        this.json = json;
        this.snapshot = snapshot;
    }

    static String write(Snapshot snapshot) {
        return Json.write(json -> new SnapshotWriter(json, snapshot).snapshot());
    }

    private void snapshot() {
        json.writeStartObject();
        json.writeStringProperty("format", FORMAT);
        json.writeNumberProperty("version", VERSION);
        snapshot.gpus.ifPresent(this::gpus);
        json.writeObjectPropertyStart("files");
        SortedMap<HostPath, FileStatus> files = new TreeMap<>(snapshot.statuses);
        if (snapshot.listings.containsKey(HostPath.ROOT)) {
            files.put(HostPath.ROOT, FileStatus.DIRECTORY);
        }
        files.forEach(this::file);
        json.writeEndObject();
        Json.writeStrings(
                json,
                "absent",
                snapshot.absent.stream()
                        .filter(path -> !snapshot.isAbsentFromListing(path))
                        .sorted()
                        .map(HostPath::toString)
                        .toList());
        json.writeEndObject();
    }

    private void file(HostPath path, FileStatus status) {
        json.writeObjectPropertyStart(path.toString());
        json.writeStringProperty("type", status.type().name().toLowerCase(Locale.ROOT));
        if (status.isLink()) {
            json.writeStringProperty("target", status.target());
        } else {
            json.writeStringProperty("mode", "0" + Integer.toOctalString(status.mode()));
        }
        if (status.uid() != 0) {
            json.writeNumberProperty("uid", status.uid());
        }
        if (status.gid() != 0) {
            json.writeNumberProperty("gid", status.gid());
        }
        if (status.isDevice()) {
            json.writeNumberProperty("major", status.major());
            json.writeNumberProperty("minor", status.minor());
        }
        Optional.ofNullable(snapshot.listings.get(path)).ifPresent(names -> Json.writeStrings(json, "names", names));
        Optional.ofNullable(snapshot.contents.get(path)).ifPresent(this::content);
        unlessEmpty("sha256", snapshot.digests.getOrDefault(path, ""));
        if (snapshot.elves.containsKey(path)) {
            snapshot.elves.get(path).ifPresentOrElse(this::elf, () -> json.writeNullProperty("elf"));
        }
        json.writeEndObject();
    }

    private void content(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        if (text.indexOf('\0') < 0 && Arrays.equals(text.getBytes(UTF_8), bytes)) {
            Json.writeStrings(json, "lines", List.of(text.split("\n", -1)));
        } else {
            json.writeStringProperty("base64", Base64.getEncoder().encodeToString(bytes));
        }
    }

    private void elf(Elf elf) {
        json.writeObjectPropertyStart("elf");
        json.writeNumberProperty("bits", elf.bits());
        json.writeNumberProperty("machine", elf.machine());
        json.writeBooleanProperty("shared", elf.shared());
        unlessEmpty("soname", elf.soname());
        unlessEmpty("interpreter", elf.interpreter());
        unlessEmpty("needed", elf.needed());
        unlessEmpty("rpath", elf.rpath());
        unlessEmpty("runpath", elf.runpath());
        json.writeEndObject();
    }

    private void gpus(GpuReport report) {
        json.writeObjectPropertyStart("nvidiaSmi");
        if (snapshot.gpusOnDemand) {
            json.writeBooleanProperty("onDemand", true);
        }
        GpuReportJson.writeMembers(json, report);
        json.writeEndObject();
    }

    private void unlessEmpty(String name, String text) {
        if (!text.isEmpty()) {
            json.writeStringProperty(name, text);
        }
    }

    private void unlessEmpty(String name, List<String> items) {
        if (!items.isEmpty()) {
            Json.writeStrings(json, name, items);
        }
    }
}

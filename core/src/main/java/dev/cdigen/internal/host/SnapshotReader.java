package dev.cdigen.internal.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Job;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.JsonObject;
import dev.cdigen.internal.text.SyntaxException;
import java.util.Base64;
import java.util.List;
import java.util.Optional;

/** Reads a snapshot. Members that it does not know are ignored, so a later release may add some within a version. */
final class SnapshotReader {
    private SnapshotReader() {}

    static Snapshot read(String text, String fileName) {
        try {
            return snapshot(new JsonObject(Json.parse(text)), fileName);
        } catch (SyntaxException e) {
            throw Code.SNAPSHOT_INVALID.refusal(
                    fileName + ":" + e.line(),
                    e.problem(),
                    "a snapshot is UTF-8 JSON; write it again with " + Job.SCAN.mention());
        }
    }

    private static Snapshot snapshot(JsonObject root, String fileName) throws SyntaxException {
        if (!root.text("format").equals(SnapshotWriter.FORMAT)) {
            throw root.invalid("not a cdigen snapshot: \"format\" is not \"" + SnapshotWriter.FORMAT + '"');
        }
        long version = root.number("version");
        if (version != SnapshotWriter.VERSION) {
            throw Code.SNAPSHOT_INVALID.refusal(
                    fileName + ":" + root.require("version").line(),
                    "snapshot version " + version + " is unknown to this release, which reads version "
                            + SnapshotWriter.VERSION,
                    "upgrade cdigen, or scan again with this release");
        }
        Snapshot snapshot = new Snapshot(fileName);
        JsonObject files = root.object("files");
        for (String name : files.names()) {
            JsonObject file = files.object(name);
            addFile(snapshot, path(name, file), file);
        }
        for (String path : root.texts("absent")) {
            snapshot.absent.add(path(path, root));
        }
        if (root.has("nvidiaSmi")) {
            snapshot.gpus = Optional.of(GpuReportJson.read(root.object("nvidiaSmi")));
            snapshot.gpusOnDemand = root.object("nvidiaSmi").flag("onDemand");
        }
        return snapshot;
    }

    private static void addFile(Snapshot snapshot, HostPath path, JsonObject file) throws SyntaxException {
        snapshot.statuses.put(path, status(file));
        if (file.has("names")) {
            List<String> names = file.texts("names").stream().sorted().toList();
            if (names.stream()
                    .anyMatch(name -> name.isEmpty() || name.contains("/") || name.equals(".") || name.equals(".."))) {
                throw file.invalid("\"names\" holds something that is not a file name");
            }
            snapshot.listings.put(path, names);
        }
        if (file.has("lines")) {
            snapshot.contents.put(path, String.join("\n", file.texts("lines")).getBytes(UTF_8));
        } else if (file.has("base64")) {
            snapshot.contents.put(path, base64(file));
        }
        if (file.has("sha256")) {
            snapshot.digests.put(path, file.text("sha256"));
        }
        if (file.has("elf")) {
            snapshot.elves.put(path, file.isNull("elf") ? Optional.empty() : Optional.of(elf(file.object("elf"))));
        }
    }

    private static FileStatus status(JsonObject file) throws SyntaxException {
        String type = file.text("type");
        if (type.equals("link") && !file.text("target").isEmpty()) {
            return FileStatus.link(file.text("target"));
        }
        for (FileStatus.Type known : FileStatus.Type.values()) {
            if (known != FileStatus.Type.LINK && known.name().equalsIgnoreCase(type)) {
                return new FileStatus(
                        known,
                        mode(file),
                        file.number("uid", 0),
                        file.number("gid", 0),
                        "",
                        file.number("major", 0),
                        file.number("minor", 0));
            }
        }
        throw file.invalid(type.equals("link") ? "a link has no \"target\"" : "unknown \"type\" \"" + type + '"');
    }

    private static int mode(JsonObject file) throws SyntaxException {
        try {
            return Integer.parseInt(file.text("mode"), 8) & 07777;
        } catch (NumberFormatException e) {
            throw file.invalid("\"mode\" is not octal text such as \"0644\"");
        }
    }

    private static byte[] base64(JsonObject file) throws SyntaxException {
        try {
            return Base64.getDecoder().decode(file.text("base64"));
        } catch (IllegalArgumentException e) {
            throw file.invalid("\"base64\" is damaged");
        }
    }

    private static Elf elf(JsonObject elf) throws SyntaxException {
        return new Elf(
                elf.smallNumber("bits"),
                elf.smallNumber("machine"),
                elf.flag("shared"),
                elf.text("soname"),
                elf.texts("needed"),
                elf.texts("rpath"),
                elf.texts("runpath"),
                elf.text("interpreter"));
    }

    private static HostPath path(String text, JsonObject place) throws SyntaxException {
        if (!text.startsWith("/")) {
            throw place.invalid('"' + text + "\" is not an absolute path");
        }
        return HostPath.of(text);
    }
}

package dev.cdigen.internal.host;

import static dev.cdigen.internal.text.Members.with;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.text.Members;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Writes a snapshot, which records a host's answers and not cdigen's conclusions, so that a later release can draw its
 * own.
 *
 * <p>It is a JSON object with {@code format}, which is {@code cdigen-snapshot}, {@code version}, which is 1, and:
 *
 * <ul>
 *   <li>{@code files}: each path that exists, with no link among its parents.
 *   <li>{@code absent}: paths that do not exist, besides those that a directory's {@code names} rule out.
 *   <li>{@code nvidiaSmi}, if it was asked: {@code driverVersion}, perhaps {@code cudaVersion}, and {@code gpus} in
 *       index order, each with {@code name}, {@code uuid}, {@code bus}, {@code minor}, {@code migEnabled} and {@code
 *       instances} ({@code index}, {@code uuid}, {@code profile}, {@code gpuInstance}, {@code computeInstance}). {@code
 *       onDemand} is true if the user did not name the program; the answer then counts only where {@code /proc} is not
 *       enough, and never on a Jetson.
 * </ul>
 *
 * <p>A member of {@code files} has:
 *
 * <ul>
 *   <li>{@code type}: {@code file}, {@code directory}, {@code link}, {@code char}, {@code block}, {@code socket} or
 *       {@code fifo}.
 *   <li>{@code mode}, {@code uid}, {@code gid}, {@code major}, {@code minor} and {@code target}, as {@code lstat} and
 *       {@code readlink} give them. An absent number is 0.
 *   <li>{@code names}, for a directory that was listed.
 *   <li>{@code lines} or {@code base64}, for a file that was read: its text split at each line feed, or other bytes.
 *   <li>{@code elf}, if the headers were read: {@code bits}, {@code machine}, {@code shared}, {@code soname}, {@code
 *       interpreter}, {@code needed}, {@code rpath} and {@code runpath}, or null for a file that is not ELF.
 *   <li>{@code sha256}, for a file that was only compared.
 * </ul>
 *
 * <p>Readers ignore members that they do not know, so the version rises only when an old reader would be misled.
 */
final class SnapshotWriter {
    static final String FORMAT = "cdigen-snapshot";
    static final int VERSION = 1;

    private SnapshotWriter() {}

    static String write(Snapshot snapshot) {
        SortedMap<HostPath, Members> files = new TreeMap<>();
        snapshot.statuses.forEach((path, status) -> files.put(path, file(snapshot, path, status)));
        if (snapshot.listings.containsKey(HostPath.ROOT)) {
            files.put(HostPath.ROOT, file(snapshot, HostPath.ROOT, FileStatus.DIRECTORY));
        }
        return with("format", FORMAT)
                .and("version", VERSION)
                .and("nvidiaSmi", snapshot.gpus.map(report -> gpus(report, snapshot.gpusOnDemand)))
                .and("files", files)
                .and(
                        "absent",
                        Lists.filter(new TreeSet<>(snapshot.absent), path -> !snapshot.isAbsentFromListing(path)))
                .toJson();
    }

    private static Members file(Snapshot snapshot, HostPath path, FileStatus status) {
        Members file = with("type", status.type().name().toLowerCase(Locale.ROOT))
                .andIf(status.isLink(), "target", status.target())
                .andIf(!status.isLink(), "mode", "0" + Integer.toOctalString(status.mode()))
                .andIf(status.uid() != 0, "uid", status.uid())
                .andIf(status.gid() != 0, "gid", status.gid())
                .andIf(status.isDevice(), "major", status.major())
                .andIf(status.isDevice(), "minor", status.minor())
                .and("names", Optional.ofNullable(snapshot.listings.get(path)));
        Optional.ofNullable(snapshot.contents.get(path)).ifPresent(bytes -> addContent(file, bytes));
        file.unlessEmpty("sha256", snapshot.digests.getOrDefault(path, ""));
        Optional<Elf> elf = snapshot.elves.get(path);
        return elf == null ? file : file.and("elf", elf.map(SnapshotWriter::elf).orElse(null));
    }

    private static void addContent(Members file, byte[] bytes) {
        String text = new String(bytes, UTF_8);
        if (text.indexOf('\0') < 0 && Arrays.equals(text.getBytes(UTF_8), bytes)) {
            file.and("lines", List.of(text.split("\n", -1)));
        } else {
            file.and("base64", Base64.getEncoder().encodeToString(bytes));
        }
    }

    private static Members elf(Elf elf) {
        return with("bits", elf.bits())
                .and("machine", elf.machine())
                .and("shared", elf.shared())
                .unlessEmpty("soname", elf.soname())
                .unlessEmpty("interpreter", elf.interpreter())
                .unlessEmpty("needed", elf.needed())
                .unlessEmpty("rpath", elf.rpath())
                .unlessEmpty("runpath", elf.runpath());
    }

    private static Members gpus(GpuReport report, boolean onDemand) {
        return new Members().andIf(onDemand, "onDemand", true).andAll(GpuReportJson.members(report));
    }
}

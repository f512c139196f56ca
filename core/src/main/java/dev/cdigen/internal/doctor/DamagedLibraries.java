package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.spec.Mount;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Checks that the mounted driver libraries are valid ELF files, and not mounted {@code noexec}. */
final class DamagedLibraries {
    private DamagedLibraries() {}

    static List<Finding> check(ExaminedSpec spec, Examination examination) throws IOException {
        DeliveredFiles delivered = examination.delivered(spec);
        List<DeliveredFiles.Item> noexec = delivered.files().stream()
                .filter(item -> LibraryNames.isDriverOwn(item.path().name())
                        && item.elf().isPresent()
                        && isNoexec(item.mount()))
                .toList();
        return Stream.of(
                        unusable(
                                spec,
                                delivered.damaged(),
                                "files that are empty or no libraries",
                                "reinstall the driver on the host"),
                        unusable(spec, noexec, "libraries with noexec", "take that option out"))
                .flatMap(Optional::stream)
                .toList();
    }

    /** Returns whether a mount is {@code noexec}. The later of two contradicting options wins. */
    private static boolean isNoexec(Mount mount) {
        return mount.options().lastIndexOf("noexec") > mount.options().lastIndexOf("exec");
    }

    private static Optional<Finding> unusable(
            ExaminedSpec spec, List<DeliveredFiles.Item> items, String what, String fix) {
        List<HostPath> files =
                items.stream().map(item -> item.source().path()).distinct().toList();
        return items.stream()
                .findFirst()
                .map(first -> Code.LIBRARY_UNUSABLE.at(
                        spec.locate(first.mount()),
                        "programs cannot load the driver, because the spec mounts " + what + ": " + Phrases.some(files),
                        fix));
    }
}

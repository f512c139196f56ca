package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.engine.User;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.Quoted;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Checks that users other than root can read a spec and the libraries that it mounts. */
final class FileAccess {
    private static final int READ = 4;
    private static final int READ_AND_ENTER = 5;

    private FileAccess() {}

    static List<Finding> check(ExaminedSpec spec, Examination examination) throws IOException {
        List<Finding> findings = new ArrayList<>();
        for (ExaminedEngine engine : examination.readersOf(spec)) {
            Optional<User> user = engine.installation().user();
            if (user.isPresent() && spec.directory().isPresent()) {
                firstUnreadable(HostPath.of(spec.file().name()), user.get(), examination.host())
                        .ifPresent(path -> findings.add(Code.FILE_ROOT_ONLY.at(
                                spec.file().name(),
                                engine + " cannot read this spec, as " + path + " is closed to that user",
                                "run `chmod a+rX " + Quoted.forShell(path.toString()) + "`")));
            }
        }
        List<DeliveredFiles.Item> libraries = examination.delivered(spec).files().stream()
                .filter(item -> item.isNamed() && item.elf().isPresent())
                .filter(item -> (item.source().status().mode() & READ) == 0)
                .toList();
        if (!libraries.isEmpty()) {
            findings.add(Code.FILE_ROOT_ONLY.at(
                    spec.locate(libraries.get(0).mount()),
                    "a rootless container, or a user other than root, cannot load "
                            + Phrases.some(libraries.stream()
                                    .map(item -> item.source().path())
                                    .distinct()
                                    .toList()),
                    "make them readable by all with `chmod a+r`"));
        }
        return findings;
    }

    /** Returns the spec's directory or file, if the user cannot read it. */
    private static Optional<HostPath> firstUnreadable(HostPath file, User user, VisibleHost host) throws IOException {
        return Lists.first(List.of(file.parent(), file), path -> {
            Optional<FileStatus> status = host.peek(path).map(Resolved::status);
            return status.isPresent()
                    && !user.may(status.get().isDirectory() ? READ_AND_ENTER : READ, status.get(), host);
        });
    }
}

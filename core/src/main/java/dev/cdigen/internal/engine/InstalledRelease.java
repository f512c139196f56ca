package dev.cdigen.internal.engine;

import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.ReleaseNumber;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the release of an engine's program: by asking it on the local host, and else from what installed it. */
final class InstalledRelease {
    private static final HostPath DPKG = HostPath.of("/var/lib/dpkg/status");
    private static final HostPath APK = HostPath.of("/lib/apk/db/installed");
    private static final HostPath PACMAN = HostPath.of("/var/lib/pacman/local");

    private InstalledRelease() {}

    static Optional<ReleaseNumber> of(Installation installation) throws IOException {
        return installation.program().isEmpty()
                ? Optional.empty()
                : of(installation.program().get(), installation.engine().facts().packages(), installation.host());
    }

    /** {@code packages} are the names under which distributions package the program. */
    static Optional<ReleaseNumber> of(HostPath program, List<String> packages, VisibleHost host) throws IOException {
        Optional<ReleaseNumber> printed =
                firstIn(host.machine().versionOutput(program).orElse(""));
        return printed.isPresent() ? printed : firstIn(recorded(program, packages, host));
    }

    /** Reads the release from a package database. That says nothing about a program outside the packages' directories. */
    private static String recorded(HostPath program, List<String> packages, VisibleHost host) throws IOException {
        HostPath real = host.peek(program).map(Resolved::path).orElse(program);
        if (real.startsWith(HostPath.NIX_STORE)) {
            return real.toString().replaceAll("[-/]", " ");
        }
        if (program.startsWith(DockerSnap.FILES.parent())) {
            return DockerSnap.version(host);
        }
        if (!Pattern.matches("(/usr)?/s?bin", real.parent().toString())) {
            return "";
        }
        String names = "(?:" + packages.stream().map(Pattern::quote).collect(Collectors.joining("|")) + ")";
        String sameEntry = "(?:.+\\n)*?";
        String epoch = "(?:\\d+:)?";
        return match(
                        "^Package: " + names + "\\n" + sameEntry + "Status: .* installed\\n" + sameEntry + "Version: "
                                + epoch,
                        host.peekText(DPKG))
                + match("^P:" + names + "\\nV:", host.peekText(APK))
                + match("^" + names + "-" + epoch, String.join("\n", host.peekList(PACMAN)));
    }

    private static String match(String beforeVersion, String database) {
        Matcher version =
                Pattern.compile(beforeVersion + "(\\d.*)", Pattern.MULTILINE).matcher(database);
        return version.find() ? version.group(1) + " " : "";
    }

    static Optional<ReleaseNumber> firstIn(String text) {
        return Stream.of(text.split("\\s+", -1))
                .flatMap(word -> ReleaseNumber.parse(word).stream())
                .findFirst();
    }
}

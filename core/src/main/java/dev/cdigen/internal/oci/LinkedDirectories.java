package dev.cdigen.internal.oci;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.spec.SpecFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Finds linked spec directories, which {@code pkg/cdi/spec-dirs.go} skips silently up to CDI 1.1.0. */
public final class LinkedDirectories {
    private LinkedDirectories() {}

    /** Warns of each link to a directory with specs, unless that is also listed by its real name. */
    public static List<Finding> check(Machine host, List<HostPath> directories) {
        try {
            return check(new Tree(host), directories);
        } catch (IOException reportedWhenListed) {
            return List.of();
        }
    }

    private static List<Finding> check(Tree host, List<HostPath> directories) throws IOException {
        List<Resolved> entries = Lists.present(directories, host::findEntry);
        List<Finding> findings = new ArrayList<>();
        for (HostPath directory : directories) {
            if (host.findDirectory(directory)
                            .filter(real -> !entries.contains(real))
                            .isPresent()
                    && host.list(directory).stream().anyMatch(SpecFile::isReadByEngines)) {
                findings.add(skipped(directory));
            }
        }
        return findings;
    }

    public static Finding skipped(Object link) {
        return Code.SPEC_DIR_LINKED.at(
                link,
                "this spec directory is a symbolic link, which engines other than Docker from 29.2 skip",
                "make it a real directory; the files in it may be links");
    }
}

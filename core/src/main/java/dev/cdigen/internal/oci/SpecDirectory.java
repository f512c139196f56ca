package dev.cdigen.internal.oci;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.spec.SpecFile;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Reads the files in one directory that engines would. A file that cannot be read is a finding, not a failure.
 *
 * @param denials takes those of the findings that only say "permission denied"
 */
record SpecDirectory(Tree tree, Findings findings, Set<Finding> denials) {
    /** Returns the specs in the order of their names, and adds the findings of all the files. */
    List<SpecFile> read(HostPath directory) {
        List<SpecFile> files = new ArrayList<>();
        for (String name : list(directory)) {
            HostPath path = directory.append(name);
            SpecFile.checkName(path.toString()).ifPresent(findings::add);
            if (SpecFile.isReadByEngines(name)) {
                readFile(path).ifPresent(file -> {
                    files.add(file);
                    findings.addAll(file.findings());
                });
            }
        }
        return files;
    }

    private List<String> list(HostPath directory) {
        try {
            if (tree.find(directory)
                    .filter(found -> !found.status().isDirectory())
                    .isPresent()) {
                findings.add(
                        Code.IO_FAILED.at(directory, "not a directory", "name the directory that holds the specs"));
            }
            return tree.list(directory);
        } catch (IOException e) {
            findings.add(describe(directory, e));
            return List.of();
        }
    }

    private Optional<SpecFile> readFile(HostPath path) {
        String name = path.toString();
        try {
            if (tree.findEntry(path)
                    .filter(entry -> !entry.status().isDirectory())
                    .isEmpty()) {
                return Optional.empty();
            }
            String text = tree.text(path)
                    .orElseThrow(() -> Code.SPEC_INVALID.refusal(
                            name,
                            "neither a regular file nor a link that leads to one",
                            "remove it, or generate the spec again"));
            return Optional.of(SpecFile.parse(text, name));
        } catch (CdiException e) {
            return Optional.of(SpecFile.unreadable(name, e.findings()));
        } catch (IOException e) {
            return Optional.of(SpecFile.unreadable(name, List.of(describe(path, e))));
        }
    }

    private Finding describe(HostPath path, IOException failure) {
        if (!(failure instanceof AccessDeniedException)) {
            return Code.IO_FAILED.at(path, "cannot be read: " + failure.getMessage(), "check its file system");
        }
        Finding denial = Code.IO_FAILED.at(
                path,
                "permission denied, so a rootless engine cannot read it either",
                "make it readable by all, or run as root");
        denials.add(denial);
        return denial;
    }
}

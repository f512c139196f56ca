package dev.cdigen.internal.oci;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.spec.SpecFile;
import dev.cdigen.internal.text.Text;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds conflicts before a spec is written. If two files in one directory define a device, engines use neither. */
public final class Conflicts {
    private Conflicts() {}

    /** Returns an error for each other file beside {@code output} that engines load with one of the spec's devices. */
    public static List<Finding> check(Path output, Spec spec) throws IOException {
        Path name = output.getFileName();
        if (name == null || !SpecFile.isReadByEngines(name.toString())) {
            return List.of();
        }
        Set<String> names = spec.devices().stream().map(Device::name).collect(Collectors.toSet());
        List<Finding> findings = new ArrayList<>();
        for (Path other : siblings(output)) {
            List<Definition> shared = Lists.filter(
                    definitions(other, spec.kind()),
                    definition -> names.contains(definition.device().name()));
            if (!shared.isEmpty()) {
                findings.add(describe(
                        shared, output.toString(), "remove " + other.getFileName() + ", or write to it instead"));
            }
        }
        return findings;
    }

    static Finding describe(List<Definition> shared, String otherFile, String fix) {
        return Code.SPEC_CONFLICT.at(
                shared.get(0).location(),
                otherFile + " also defines " + Definition.summary(shared) + ", so engines use neither",
                fix);
    }

    private static List<Path> siblings(Path output) throws IOException {
        Path directory = output.toAbsolutePath().getParent();
        if (directory == null || !Files.isDirectory(directory)) {
            return List.of();
        }
        List<Path> siblings = new ArrayList<>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
            for (Path entry : entries) {
                Path name = entry.getFileName();
                if (SpecFile.isReadByEngines(name.toString()) && !name.equals(output.getFileName())) {
                    siblings.add(output.resolveSibling(name));
                }
            }
        } catch (DirectoryIteratorException e) {
            throw e.getCause();
        }
        Collections.sort(siblings);
        return siblings;
    }

    private static List<Definition> definitions(Path file, String kind) {
        String text;
        try {
            text = Text.read(file);
        } catch (IOException | CdiException unreadable) {
            // An unreadable neighbour is no reason to refuse a valid spec.
            return List.of();
        }
        // Skip parsing, which is slow, unless the text has the kind or an escape that could hide it.
        if (!text.contains(kind) && text.indexOf('\\') < 0) {
            return List.of();
        }
        return Lists.filter(
                Definition.allIn(SpecFile.parse(text, file.toString())),
                definition -> definition.spec().kind().equals(kind));
    }
}

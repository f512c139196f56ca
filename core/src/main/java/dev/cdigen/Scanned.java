package dev.cdigen;

import dev.cdigen.change.FileChange;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.host.Host;
import dev.cdigen.internal.host.Snapshot;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A snapshot of a host's driver and devices, and what was noticed on the way. */
public final class Scanned {
    private final String text;
    private final List<Finding> findings;

    Scanned(String text, List<Finding> findings) {
        this.text = text;
        this.findings = findings;
    }

    /** Returns the snapshot as JSON, for {@link Host#snapshot} in this or any later release. */
    public String text() {
        return text;
    }

    /** Returns the host as the snapshot has it. */
    public Host host() {
        return Snapshot.parse(text, "snapshot");
    }

    /**
     * Plans to write the snapshot to {@code file}.
     *
     * @throws CdiException if the file is a CDI spec
     */
    public FileChange planWrite(Path file) throws IOException {
        OutputGuard.requireNoSpec(file);
        return FileChange.plan(file, text);
    }

    /** Returns the warnings and notes. There is no error among them. */
    public List<Finding> findings() {
        return findings;
    }

    @Override
    public String toString() {
        return "Scanned[characters=" + text.length() + ", findings="
                + findings.stream().map(Finding::code).toList() + "]";
    }
}

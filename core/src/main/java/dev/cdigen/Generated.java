package dev.cdigen;

import dev.cdigen.change.FileChange;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.edit.Replacement;
import dev.cdigen.internal.generate.HostSpec;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.oci.Conflicts;
import dev.cdigen.internal.oci.OutputLocation;
import dev.cdigen.internal.spec.SpecFile;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.SpecFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A spec that was made for a host, and what was noticed on the way. */
public final class Generated {
    private final Machine host;
    private final HostSpec made;

    Generated(Machine host, HostSpec made) {
        this.host = host;
        this.made = made;
    }

    /** Returns the spec. */
    public Spec spec() {
        return made.spec();
    }

    /** Returns the warnings and notes. There is no error among them. */
    public List<Finding> findings() {
        return made.findings();
    }

    /** Returns whether the spec works only with files that {@link #planWrite} puts on the host, so that its text is not enough. */
    public boolean needsHostFiles() {
        return made.hostFiles().isPresent();
    }

    /**
     * Returns why engines would not take the spec from {@code file}: its name, a spec in a later directory that hides it,
     * or a directory that is a link.
     */
    public List<Finding> findingsAt(Path file) throws IOException {
        return OutputLocation.check(host, file, made.spec());
    }

    /** Plans to write the spec to {@code file}: as YAML if its name ends in {@code .yaml} or {@code .yml}, else as JSON. */
    public FileChange planWrite(Path file) throws IOException {
        return planWrite(file, SpecFile.formatOf(file));
    }

    /**
     * Plans to write the spec to {@code file}, together with any {@linkplain #needsHostFiles files that it needs}. Those of
     * earlier specs are cleared, unless a running container or another spec still uses them.
     *
     * @throws CdiException if another spec in that directory defines one of its devices, since engines then drop both;
     *     or if the file is a snapshot
     */
    public FileChange planWrite(Path file, SpecFormat format) throws IOException {
        OutputGuard.requireNoSnapshot(file);
        List<Finding> conflicts = Conflicts.check(file, made.spec());
        if (!conflicts.isEmpty()) {
            throw new CdiException(conflicts);
        }
        return made.store()
                .plan(
                        made.hostFiles(),
                        Replacement.plan(file, file.toString(), made.spec().text(format)));
    }

    @Override
    public String toString() {
        return "Generated[kind=" + spec().kind() + ", devices="
                + spec().devices().stream().map(Device::name).toList() + ", findings="
                + findings().stream().map(Finding::code).toList() + "]";
    }
}

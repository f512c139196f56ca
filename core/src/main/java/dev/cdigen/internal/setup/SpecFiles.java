package dev.cdigen.internal.setup;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.Mode;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Severity;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.internal.discover.Sources;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.generate.HostSpec;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.oci.Conflicts;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.SpecFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The specs that setup keeps in one directory: the GPUs', and one for each other kind of device that the host has. */
record SpecFiles(Entries entries, HostPath directory) {
    static final String MAIN = "nvidia.json";

    static final Pattern OTHER = Pattern.compile("cdigen-[a-z]+\\.json");

    HostPath main() {
        return directory.append(MAIN);
    }

    /** Returns the writes of the GPUs' spec, and of the files that it needs. */
    Transaction writeMain(HostSpec made) throws IOException {
        return made.store()
                .plan(made.hostFiles(), entries.text(main(), made.spec().text(SpecFormat.JSON)));
    }

    /** Returns the writes that make the other specs those of the devices that the host has now. */
    List<Write> writeOthers(Machine host, GenerateOptions main, Findings findings) throws IOException {
        List<Write> writes = new ArrayList<>();
        List<HostPath> outdated = new ArrayList<>(others());
        for (DiscoverOptions other : Sources.extras(host, main.discovery())) {
            HostPath file = directory.append("cdigen-" + other.mode().name().toLowerCase(Locale.ROOT) + ".json");
            Optional<Spec> spec = make(host, other, main, findings);
            // Whoever already offers these devices may go on doing so.
            if (spec.isPresent()
                    && Conflicts.check(entries.files().localEntry(file), spec.get())
                            .isEmpty()) {
                outdated.remove(file);
                writes.add(entries.text(file, spec.get().text(SpecFormat.JSON)));
            }
        }
        for (HostPath file : outdated) {
            writes.add(entries.removal(file));
        }
        return writes;
    }

    List<Write> removeOthers() throws IOException {
        List<Write> writes = new ArrayList<>();
        for (HostPath file : others()) {
            writes.add(entries.removal(file));
        }
        return writes;
    }

    private List<HostPath> others() throws IOException {
        return entries.files().tree().list(directory).stream()
                .filter(OTHER.asMatchPredicate())
                .map(directory::append)
                .toList();
    }

    /** A fault in one of these must not cost the host its GPUs. */
    private static Optional<Spec> make(Machine host, DiscoverOptions other, GenerateOptions main, Findings findings)
            throws IOException {
        // It has every GPU, and so would hand out those that were kept back.
        if (other.mode() == Mode.MANAGEMENT
                && !Set.of("all").containsAll(main.discovery().deviceIds())) {
            return Optional.empty();
        }
        GenerateOptions options = GenerateOptions.defaults()
                .withMaxVersion(main.maxVersion())
                .withDiscovery(other.withExcludes(main.discovery().excludes()));
        try {
            return Optional.of(HostSpec.make(host, options).spec());
        } catch (CdiException refusal) {
            refusal.findings().stream()
                    .filter(finding -> finding.severity() == Severity.ERROR)
                    .map(Findings::softened)
                    .forEach(findings::add);
            return Optional.empty();
        }
    }
}

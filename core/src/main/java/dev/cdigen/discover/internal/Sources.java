package dev.cdigen.discover.internal;

import dev.cdigen.discover.Mode;
import dev.cdigen.discover.internal.nvml.NvmlSource;
import dev.cdigen.discover.internal.source.HostView;
import dev.cdigen.discover.internal.source.Source;
import dev.cdigen.discover.internal.tegra.TegraSource;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import java.io.IOException;
import java.util.List;

/** Every kind of host and device that discovery knows. */
public final class Sources {
    /** With no mode given, the first that applies is read. */
    private static final List<Source> HOSTS = List.of(new TegraSource(), new NvmlSource());

    private Sources() {}

    /** Returns the source that the options ask for. */
    static Source choose(HostView host) throws IOException {
        Mode mode = host.options().mode();
        if (mode != Mode.AUTO && mode != Mode.CSV && !host.options().csvFiles().isEmpty()) {
            throw Code.OPTION_INVALID.refusal(
                    Option.CSV_FILES,
                    "lists are not read with " + Option.MODE.with(mode),
                    "leave one of the two options out");
        }
        if (mode != Mode.AUTO) {
            return of(mode);
        }
        for (Source source : HOSTS) {
            if (source.appliesTo(host)) {
                return source;
            }
        }
        // The commonest kind of host says best what this one lacks.
        return of(Mode.NVML);
    }

    private static Source of(Mode mode) {
        return HOSTS.stream()
                .filter(source -> source.mode() == mode)
                .findFirst()
                .orElseThrow();
    }
}

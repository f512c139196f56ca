package dev.cdigen.internal.discover;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.Mode;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.host.Host;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionAccess;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Every kind of host and device that discovery knows. */
public final class Sources {
    /** With no mode given, the first that applies is read. */
    private static final List<Source> HOSTS = List.of(new TegraSource(), new NvmlSource(), new WslSource());

    /** What a host may have besides its GPUs, each in a spec of its own. */
    private static final List<Source> EXTRAS = List.of(
            new ManagementSource(),
            NodeGroup.GDS,
            NodeGroup.MOFED,
            NodeGroup.GDRCOPY,
            NodeGroup.NVSWITCH,
            new ImexSource());

    private Sources() {}

    /** Returns the kind that a spec made in {@code mode} has by default. */
    public static Kind kind(Mode mode) {
        return mode == Mode.AUTO ? Kind.GPU : of(mode).kind();
    }

    /** Returns the mode of the extra spec that has {@code kind} by default. */
    public static Optional<Mode> extraOfKind(String kind) {
        return Lists.first(EXTRAS, source -> source.kind().toString().equals(kind))
                .map(Source::mode);
    }

    /** Returns the {@linkplain #extra options} for each extra spec that {@code host} has devices for. */
    public static List<DiscoverOptions> extras(Host host, DiscoverOptions main) throws IOException {
        HostView view = HostView.of(Machine.of(host), main);
        List<Source> present = Lists.filter(EXTRAS, source -> source.appliesTo(view));
        return Lists.map(present, source -> extra(source.mode(), main));
    }

    /** Returns the options for an extra spec, which keep only the search paths of {@code main}. */
    public static DiscoverOptions extra(Mode mode, DiscoverOptions main) {
        return OptionAccess.with(
                DiscoverOptions.defaults().withMode(mode),
                OptionAccess.valuesOf(main).only(Key.LOCATIONS::contains));
    }

    /** Returns the source that the options ask for. */
    static Source choose(HostView host) throws IOException {
        Mode mode = host.options().mode();
        if (mode != Mode.AUTO && mode != Mode.CSV && TegraLists.areGiven(host.options())) {
            throw Code.OPTION_INVALID.refusal(
                    Option.CSV_FILES,
                    "lists are not read with " + Option.MODE.with(mode),
                    "leave one of the two options out");
        }
        if (mode != Mode.AUTO) {
            requireRightKindOfHost(mode, host);
            return of(mode);
        }
        // If none applies, the most common source's errors say best what is missing.
        return Lists.first(HOSTS, source -> source.appliesTo(host)).orElse(of(Mode.NVML));
    }

    /** Refuses a desktop mode on WSL or a Jetson, where the source would wrongly advise installing a desktop driver. */
    private static void requireRightKindOfHost(Mode mode, HostView host) throws IOException {
        if ((mode != Mode.NVML && mode != Mode.MANAGEMENT) || of(mode).appliesTo(host)) {
            return;
        }
        boolean isWsl = of(Mode.WSL).appliesTo(host);
        if (isWsl || (mode == Mode.MANAGEMENT && of(Mode.CSV).appliesTo(host))) {
            throw Code.UNSUPPORTED.refusal(
                    Option.MODE.with(mode),
                    "it is for the desktop driver, and this host is " + (isWsl ? "WSL2" : "a Jetson"),
                    "leave the option out");
        }
    }

    private static Source of(Mode mode) {
        return Lists.first(Lists.concat(HOSTS, EXTRAS), source -> source.mode() == mode)
                .orElseThrow();
    }
}

package dev.cdigen.internal.setup;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.edit.HostFiles;
import dev.cdigen.internal.engine.Engine;
import dev.cdigen.internal.engine.EngineConfig;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.generate.PreparedStore;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionValues;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.spec.CdiVersion;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the engines of a host need of a spec: a place that all of them read, a version, and a loader that works. */
final class EngineNeeds {
    /** Matches the sandboxing runtimes, which run no hook in the container's own root. */
    private static final Pattern SANDBOX = Pattern.compile("runsc|gvisor|kata|krun");

    private record Reader(Installation engine, Optional<EngineConfig> config) {}

    private final VisibleHost host;
    private final List<Reader> readers = new ArrayList<>();

    EngineNeeds(VisibleHost host, List<Installation> engines) throws IOException {
        this.host = host;
        for (Installation engine : engines) {
            if (engine.hasCdi() && !engine.has(Engine.Trait.CONFINED)) {
                readers.add(new Reader(engine, engine.readable()));
            }
        }
    }

    /** Returns a default spec directory that every engine reads, or else the one to add to their configs. */
    HostPath directory(boolean refreshedAtBoot) throws IOException {
        boolean missesDynamic =
                readers.stream().anyMatch(reader -> reader.engine().has(Engine.Trait.MISSES_DYNAMIC_SPECS));
        List<HostPath> candidates = refreshedAtBoot && !missesDynamic
                ? List.of(Catalog.DYNAMIC_SPEC_DIR, Catalog.STATIC_SPEC_DIR)
                : List.of(Catalog.STATIC_SPEC_DIR);
        for (HostPath candidate : candidates) {
            if (isReadByAll(candidate)) {
                return candidate;
            }
        }
        return candidates.get(0);
    }

    /** Returns the options that the operator has left open. */
    OptionValues pick(OptionValues chosen, Findings findings) throws IOException {
        // A chosen loader may be taken out of the defaults file later, so the pick must suit the host in any case.
        Optional<Finding> obstacle = reasonAgainstMerge(chosen);
        obstacle.filter(unused -> !chosen.isSet(Key.LOADER)).ifPresent(findings::add);
        return OptionValues.NONE
                .with(Key.LOADER, obstacle.isEmpty() ? Loader.MERGE : Loader.MOUNTS)
                .with(Key.MAX_VERSION, newestVersion());
    }

    private CdiVersion newestVersion() {
        CdiVersion safe = GenerateOptions.defaults().maxVersion();
        return readers.stream()
                .map(reader -> reader.engine().newestVersion().orElse(safe))
                .min(Comparator.naturalOrder())
                .orElse(safe);
    }

    private boolean isReadByAll(HostPath directory) throws IOException {
        HostFiles files = new HostFiles(host.tree());
        for (Reader reader : readers) {
            boolean reads = reader.config().isEmpty();
            for (HostPath listed :
                    reader.config().map(EngineConfig::absoluteSpecDirectories).orElse(List.of())) {
                reads |= files.realPath(listed).equals(files.realPath(directory));
            }
            if (!reads) {
                return false;
            }
        }
        return true;
    }

    private Optional<Finding> reasonAgainstMerge(OptionValues chosen) throws IOException {
        for (Reader reader : readers) {
            Optional<EngineConfig> sandboxed = reader.config().filter(EngineNeeds::runsInASandbox);
            if (sandboxed.isPresent()) {
                String runtime = Quoted.of(sandboxed.get().defaultRuntime().value());
                return Optional.of(
                        fallback(reader.engine().name(), "its default runtime, " + runtime + ", is a sandbox"));
            }
        }
        boolean confines = readers.stream()
                .anyMatch(reader ->
                        reader.config().filter(EngineConfig::usesSelinux).isPresent());
        if (confines
                && host.peekText(HostPath.of("/sys/fs/selinux/enforce")).strip().equals("1")) {
            return Optional.of(fallback("SELinux", "it is enforcing, and may keep containers from the prepared files"));
        }
        HostPath store = new PreparedStore(host.machine(), chosen.find(Key.PREPARED_DIRECTORY)).path();
        return Lists.first(
                        host.mountOptions(new HostFiles(host.tree()).realPath(store)), Set.of("noexec", "ro")::contains)
                .map(option -> fallback(store, "this is mounted " + option));
    }

    private static boolean runsInASandbox(EngineConfig config) {
        Stream<String> programs =
                config.findDefault().stream().map(runtime -> runtime.program().value());
        return Stream.concat(Stream.of(config.defaultRuntime().value()), programs)
                .anyMatch(SANDBOX.asPredicate());
    }

    private static Finding fallback(Object place, String reason) {
        return Code.LOADER_FALLBACK.at(
                place,
                reason + ", so the spec uses plain mounts and no hook",
                "to insist on the hook, give " + Option.LOADER.with(Loader.MERGE));
    }
}

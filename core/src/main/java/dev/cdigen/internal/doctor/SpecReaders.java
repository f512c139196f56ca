package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.engine.Engine;
import dev.cdigen.internal.engine.EngineConfig;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.oci.LinkedDirectories;
import dev.cdigen.internal.spec.Feature;
import dev.cdigen.spec.CdiVersion;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Checks that each engine reads the specs: their CDI version, and their directories. */
final class SpecReaders {
    /** The newest that every current engine reads. */
    private static final CdiVersion COMMON = CdiVersion.V0_5_0;

    private SpecReaders() {}

    /** Checks that each engine supports the spec's CDI version. */
    static List<Finding> checkVersion(ExaminedSpec spec, Examination examination) throws IOException {
        List<ExaminedEngine> readers = examination.readersOf(spec);
        List<Finding> findings = new ArrayList<>();
        for (ExaminedEngine engine : readers) {
            Optional<Finding> refusal = refusal(engine.installation(), spec, examination);
            Optional<EngineConfig> config = engine.config();
            boolean servedWithoutCdi = !engine.installation().hasCdi()
                    && config.isPresent()
                    && (config.get().injectsDevices() || engine.installation().usesOurRuntime(config.get()));
            if (refusal.isPresent() && !servedWithoutCdi) {
                findings.add(Findings.withSeverity(severity(engine, readers), refusal.get()));
            }
        }
        CdiVersion version = spec.content().version();
        boolean unknown = readers.isEmpty()
                || readers.stream()
                        .anyMatch(engine -> engine.installation().release().isEmpty());
        if (unknown && version.compareTo(COMMON) > 0) {
            findings.add(Code.ENGINE_UNNAMED.at(
                    spec.locate(version),
                    "older engines drop a spec of CDI " + version + ", and the engine's release is not known",
                    "name it, as in " + Option.ENGINE.with("podman:4.9.3")));
        }
        return findings;
    }

    /** Returns the severity. It is lower for an engine that was only detected, which may not need this spec. */
    private static Severity severity(ExaminedEngine engine, List<ExaminedEngine> readers) throws IOException {
        if (engine.installation().isNamed()) {
            return Severity.ERROR;
        }
        if (engine.needsNoSpec()) {
            return Severity.NOTE;
        }
        return readers.stream()
                        .allMatch(other -> other.installation()
                                .engine()
                                .equals(engine.installation().engine()))
                ? Severity.ERROR
                : Severity.WARNING;
    }

    private static Optional<Finding> refusal(Installation engine, ExaminedSpec spec, Examination examination) {
        Spec content = spec.content();
        String place = spec.locate(content.version());

        if (!engine.hasCdi()) {

            return Optional.of(Code.SPEC_VERSION.at(place, engine + " reads no CDI spec", engine.upgradeAdvice()));
        }
        CdiVersion newest = engine.newestVersion().orElse(content.version());
        if (content.version().compareTo(newest) <= 0) {
            return Optional.empty();
        }
        String message = engine + " drops this file, as it reads CDI only up to " + newest;
        Feature needed = Feature.newestIn(content.kind(), content.annotations(), content.devices(), content.edits());
        if (needed.since().compareTo(newest) <= 0) {
            return Optional.of(Code.SPEC_VERSION.at(
                    place, message, "set cdiVersion to " + newest + ", as nothing in the file needs more"));
        }
        return Optional.of(Code.SPEC_VERSION.at(
                place,
                message + "; " + needed.description() + " needs " + needed.since(),
                "upgrade it, or " + examination.regenerate(spec, Option.MAX_VERSION.with(newest))));
    }

    /** Checks that each engine reads the directories that hold the specs. */
    static List<Finding> checkLocations(Examination examination) throws IOException {
        List<ExaminedSpec> specs = Lists.filter(
                Lists.concat(examination.specs().inForce(), examination.specs().unread()),
                spec -> spec.directory().isPresent());
        List<ExaminedEngine> engines = Lists.filter(
                examination.engines(), engine -> engine.specDirectories().isPresent());
        List<Finding> findings = new ArrayList<>();
        for (ExaminedSpec spec : specs) {
            for (ExaminedEngine engine : engines) {
                if (!engine.reads(spec.directory().orElseThrow()) && !hasItsOwn(engine, spec, examination)) {
                    findings.add(missed(engine, spec));
                }
            }
        }
        if (engines.isEmpty()) {
            findings.addAll(LinkedDirectories.check(
                    examination.host().machine(), examination.specs().directories()));
        }
        return findings;
    }

    /** Returns whether {@code other} is another engine's spec, and this engine has its own for the same devices. */
    private static boolean hasItsOwn(ExaminedEngine engine, ExaminedSpec other, Examination examination)
            throws IOException {
        Set<String> own = new HashSet<>();
        for (ExaminedSpec spec : examination.specs().inForce()) {
            if (engine.reads(spec.directory().orElseThrow())) {
                own.addAll(spec.deviceNames());
            }
        }
        for (ExaminedEngine reader : examination.engines()) {
            if (reader.reads(other.directory().orElseThrow())) {
                return own.containsAll(other.deviceNames());
            }
        }
        return false;
    }

    private static Finding missed(ExaminedEngine engine, ExaminedSpec spec) throws IOException {
        HostPath directory = spec.directory().orElseThrow();
        List<HostPath> links = engine.namesFor(directory);
        if (!links.isEmpty()) {
            return Findings.withSeverity(Severity.ERROR, LinkedDirectories.skipped(links.get(0)));
        }
        List<HostPath> read = engine.specDirectories().orElseThrow();
        Installation installation = engine.installation();
        String fix = !installation.has(Engine.Trait.FIXED_SPEC_DIRS)
                ? installation.configureAdvice(Option.ENGINE_SPEC_DIRECTORY.with(directory))
                : "add " + directory + " to " + engine.config().orElseThrow().specDirectoriesKey();
        return Code.SPEC_DIR_UNSCANNED.at(
                spec.file().name(),
                engine + " never reads this file, as it looks "
                        + (read.isEmpty() ? "in no directory" : "only in " + Phrases.some(read)),
                (read.isEmpty() ? "" : "move the file, or ") + fix);
    }
}

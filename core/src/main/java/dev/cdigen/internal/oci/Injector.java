package dev.cdigen.internal.oci;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.edit.HostFiles;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.spec.Hook;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Resolves device names against a host's spec directories, and injects the devices into OCI configs. */
public final class Injector {
    private static final int MAX_SUGGESTIONS = 8;

    private final Machine machine;
    private final List<HostPath> directories;
    private final Catalog catalog;
    private final List<Finding> findings;

    /** Reads directories of the host, of which a later one wins. */
    public Injector(Machine machine, List<String> paths) {
        this.machine = machine;
        this.directories = Lists.map(paths, path -> machine.requirePath(Option.SPEC_DIRECTORIES, path));
        this.catalog = Catalog.read(machine, directories);
        this.findings = Stream.concat(
                        catalog.findings().stream(), LinkedDirectories.check(machine, directories).stream())
                .toList();
    }

    /** Returns the qualified names of the devices, sorted. */
    public List<String> deviceNames() {
        return List.copyOf(catalog.devices().keySet());
    }

    /** Returns the problems of the spec files and their directories. */
    public List<Finding> findings() {
        return findings;
    }

    /** Parses an OCI config, which findings call {@code fileName}, and applies the devices' edits to it. */
    public OciConfig inject(String config, String fileName, List<String> deviceNames) throws IOException {
        return inject(config, fileName, deviceNames, UnaryOperator.identity());
    }

    /** Does the same, with each of the devices' hooks as {@code hookEdit} returns it. */
    public OciConfig inject(String config, String fileName, List<String> deviceNames, UnaryOperator<Hook> hookEdit)
            throws IOException {
        List<Definition> requested = resolve(deviceNames);
        OciConfig edited = OciConfig.parse(config, fileName);
        new Injection(edited, new HostNodes(new Tree(machine)), hookEdit).apply(requested);
        return edited;
    }

    public Optional<Definition> find(String deviceName) {
        return Optional.ofNullable(catalog.devices().get(deviceName));
    }

    private List<Definition> resolve(List<String> deviceNames) {
        Findings unresolved = new Findings();
        List<Definition> definitions = new ArrayList<>();
        for (String name : deviceNames) {
            find(name).ifPresentOrElse(definitions::add, () -> unresolved.add(explain(name)));
        }
        if (unresolved.hasErrors()) {
            // Add the files' own findings: an invalid spec is the usual cause, and engines do not report it.
            unresolved.addAll(findings());
            unresolved.requireNoErrors();
        }
        return definitions;
    }

    private Finding explain(String name) {
        if (catalog.isInConflict(name)) {
            return Code.DEVICE_UNRESOLVED.at(
                    name, "two files in one directory define this device", "remove one of them");
        }
        String where = Lists.join(" or ", directories, HostPath::toString);
        List<String> known = deviceNames();
        String fix = known.isEmpty()
                ? "write one"
                        + Advice.asRoot(Job.GENERATE.with(Option.OUTPUT.with(
                                HostFiles.asOutput(machine, Catalog.STATIC_SPEC_DIR.append("nvidia.json")))))
                : known.size() > MAX_SUGGESTIONS
                        ? "use a whole name that " + Job.LIST.mention() + " shows, such as " + known.get(0)
                        : "use one of " + String.join(", ", known);
        return Code.DEVICE_UNRESOLVED.at(
                name.isEmpty() ? Quoted.of(name) : name, "no valid spec in " + where + " defines this device", fix);
    }
}

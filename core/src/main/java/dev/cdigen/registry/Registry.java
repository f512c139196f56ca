package dev.cdigen.registry;

import dev.cdigen.change.FileChange;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.host.Host;
import dev.cdigen.internal.edit.HostFiles;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.internal.oci.Definition;
import dev.cdigen.internal.oci.LinkedDirectories;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.internal.text.Text;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The devices of a host's spec directories, as a container engine resolves them. It holds the specs as they were when
 * it was read, and may be shared between threads.
 *
 * <pre>{@code
 * String edited = Registry.read(Host.local()).inject(Path.of("config.json"), List.of("nvidia.com/gpu=0"));
 * }</pre>
 */
public final class Registry {
    private static final int MAX_SUGGESTIONS = 8;

    private final Machine machine;
    private final List<HostPath> directories;
    private final Catalog catalog;
    private final List<Finding> findings;

    private Registry(Machine machine, List<HostPath> directories) {
        this.machine = machine;
        this.directories = directories;
        this.catalog = Catalog.read(machine, directories);
        this.findings = Stream.concat(
                        catalog.findings().stream(), LinkedDirectories.check(machine, directories).stream())
                .toList();
    }

    /** Reads {@code /etc/cdi} and then {@code /var/run/cdi}. */
    public static Registry read(Host host) {
        return read(host, Catalog.DEFAULT_DIRECTORIES);
    }

    /**
     * Reads directories of the host, of which a later one wins. A missing directory is empty, and a broken or
     * unreadable file is among the {@link #findings}.
     */
    public static Registry read(Host host, List<String> specDirectories) {
        Machine machine = Machine.of(host);
        return new Registry(
                machine,
                specDirectories.stream()
                        .map(path -> machine.requirePath(Option.SPEC_DIRECTORIES, path))
                        .toList());
    }

    /** Returns the names that a container can ask for, such as {@code nvidia.com/gpu=0}, sorted. */
    public List<String> deviceNames() {
        return List.copyOf(catalog.devices().keySet());
    }

    /** Returns the spec from which engines take a device. */
    public Optional<Spec> specOf(String deviceName) {
        return find(deviceName).map(Definition::spec);
    }

    /** Returns the host path of the file from which engines take a device. */
    public Optional<String> fileOf(String deviceName) {
        return find(deviceName).map(definition -> definition.file().name());
    }

    /** Returns what is wrong with the files. As in an engine, that costs only the devices concerned. */
    public List<Finding> findings() {
        return findings;
    }

    /** Does as {@link #inject(String, String, List)} with the text of a file, which it does not change. */
    public String inject(Path config, List<String> deviceNames) throws IOException {
        return inject(Text.read(config), config.toString(), deviceNames);
    }

    /**
     * Returns an OCI runtime config with the devices' edits applied. Whatever they do not touch is kept, unknown
     * fields included. Device numbers come from the host at the time of the call.
     *
     * @param fileName what findings call the config
     * @throws CdiException if a device is unknown, the host lacks one of its nodes or the config is malformed
     */
    public String inject(String config, String fileName, List<String> deviceNames) throws IOException {
        return edit(config, fileName, deviceNames).text();
    }

    /**
     * Plans to write the result of {@link #inject(Path, List)} to {@code output}. A config can hold passwords, so the
     * output is no more open than {@code config}, and the diff shows only what the devices change in it.
     */
    public FileChange planInject(Path config, List<String> deviceNames, Path output) throws IOException {
        return edit(Text.read(config), config.toString(), deviceNames).planWrite(output, Optional.of(config));
    }

    /** Does as {@link #planInject(Path, List, Path)} with a config that is no file, for an output that only its owner reads. */
    public FileChange planInject(String config, String fileName, List<String> deviceNames, Path output)
            throws IOException {
        return edit(config, fileName, deviceNames).planWrite(output, Optional.empty());
    }

    private OciConfig edit(String config, String fileName, List<String> deviceNames) throws IOException {
        List<Definition> requested = resolve(deviceNames);
        OciConfig edited = OciConfig.parse(config, fileName);
        new Injection(edited, new HostNodes(new Tree(machine))).apply(requested);
        return edited;
    }

    private Optional<Definition> find(String deviceName) {
        return Optional.ofNullable(catalog.devices().get(deviceName));
    }

    private List<Definition> resolve(List<String> deviceNames) {
        Findings unresolved = new Findings();
        List<Definition> definitions = new ArrayList<>();
        for (String name : deviceNames) {
            find(name).ifPresentOrElse(definitions::add, () -> unresolved.add(explain(name)));
        }
        if (unresolved.hasErrors()) {
            // A broken file is the usual reason, which engines keep to themselves.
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
        String where = directories.stream().map(HostPath::toString).collect(Collectors.joining(" or "));
        List<String> known = deviceNames();
        String fix = known.isEmpty()
                ? "write one with "
                        + Job.GENERATE.with(Option.OUTPUT.with(
                                HostFiles.asOutput(machine, Catalog.STATIC_SPEC_DIR.append("nvidia.json"))))
                : known.size() > MAX_SUGGESTIONS
                        ? "use a whole name that " + Job.LIST + " shows, such as " + known.get(0)
                        : "use one of " + String.join(", ", known);
        return Code.DEVICE_UNRESOLVED.at(
                name.isEmpty() ? Quoted.of(name) : name, "no valid spec in " + where + " defines this device", fix);
    }
}

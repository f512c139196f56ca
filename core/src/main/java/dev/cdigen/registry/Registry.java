package dev.cdigen.registry;

import dev.cdigen.change.FileChange;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.host.Host;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.internal.oci.Definition;
import dev.cdigen.internal.oci.Injector;
import dev.cdigen.internal.text.Text;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The devices of a host's spec directories, as a container engine resolves them. It holds the specs as they were when
 * it was read, and may be shared between threads.
 *
 * <pre>{@code
 * String edited = Cdi.registry(Host.local()).inject(Path.of("config.json"), List.of("nvidia.com/gpu=0"));
 * }</pre>
 */
public final class Registry {
    private final Injector injector;

    private Registry(Injector injector) {
        this.injector = injector;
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
        return new Registry(new Injector(Machine.of(host), specDirectories));
    }

    /** Returns the names that a container can ask for, such as {@code nvidia.com/gpu=0}, sorted. */
    public List<String> deviceNames() {
        return injector.deviceNames();
    }

    /** Returns the spec from which engines take a device. */
    public Optional<Spec> specOf(String deviceName) {
        return injector.find(deviceName).map(Definition::spec);
    }

    /** Returns the host path of the file from which engines take a device. */
    public Optional<String> fileOf(String deviceName) {
        return injector.find(deviceName).map(definition -> definition.file().name());
    }

    /** Returns the problems of the spec files. As in an engine, an invalid file loses only its own devices. */
    public List<Finding> findings() {
        return injector.findings();
    }

    /**
     * Like {@link #inject(String, String, List)}, for a file, which it does not change.
     *
     * @throws IOException if the file or a device node cannot be read
     */
    public String inject(Path config, List<String> deviceNames) throws IOException {
        return inject(Text.read(config), config.toString(), deviceNames);
    }

    /**
     * Returns an OCI runtime config with the devices' edits applied. Whatever they do not touch is kept, unknown fields
     * included. Device numbers come from the host at the time of the call.
     *
     * @param fileName what findings call the config
     * @throws CdiException if a device is unknown, the host lacks one of its nodes or the config is malformed
     * @throws IOException if a device node cannot be read
     */
    public String inject(String config, String fileName, List<String> deviceNames) throws IOException {
        return injector.inject(config, fileName, deviceNames).text();
    }

    /**
     * Plans to write the result of {@link #inject(Path, List)} to {@code output}. A config can hold passwords, so the
     * output is no more open than {@code config}, and the diff shows only what the devices change in it.
     *
     * @throws IOException if the config, the output or a device node cannot be read
     */
    public FileChange planInject(Path config, List<String> deviceNames, Path output) throws IOException {
        return injector.inject(Text.read(config), config.toString(), deviceNames)
                .planWrite(output, Optional.of(config));
    }

    /**
     * Like {@link #planInject(Path, List, Path)}, for a config given as text. Only its owner can read the output.
     *
     * @throws IOException if the output or a device node cannot be read
     */
    public FileChange planInject(String config, String fileName, List<String> deviceNames, Path output)
            throws IOException {
        return injector.inject(config, fileName, deviceNames).planWrite(output, Optional.empty());
    }
}

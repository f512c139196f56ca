package dev.cdigen.kubernetes;

import dev.cdigen.change.FileChange;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.host.Host;
import dev.cdigen.internal.bundle.Bundle;
import dev.cdigen.internal.host.Machine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * The files that a kind node lacks for a GPU, as a tar archive to extract at the node's root.
 *
 * <pre>{@code
 * BundleOptions options = BundleOptions.of(DiscoverOptions.defaults());
 * NodeBundle.collect(Host.local(), options).planWrite(Path.of("driver.tar")).apply();
 * }</pre>
 *
 * <p>Writing it needs the optional dependency {@code org.apache.commons:commons-compress}.
 */
public final class NodeBundle {
    private final Bundle bundle;

    private NodeBundle(Bundle bundle) {
        this.bundle = bundle;
    }

    /**
     * Finds what to pack. The driver's files are not read until the bundle is planned and written.
     *
     * @throws CdiException if {@code host} is a snapshot, or lacks the driver, the toolkit or a file of the spec
     */
    public static NodeBundle collect(Host host, BundleOptions options) throws IOException {
        return new NodeBundle(Bundle.collect(Machine.of(host), options.request(), List.of()));
    }

    /** Returns the warnings and notes. There is no error among them. */
    public List<Finding> findings() {
        return bundle.findings();
    }

    /**
     * Plans to write the archive to {@code file}. It is never held in memory, and its diff is one of entries. If it
     * holds a file that not everyone may read, it gets mode 0600.
     *
     * @throws CdiException if {@code file} is no regular file or is itself packed, or the tar library is absent
     */
    public FileChange planWrite(Path file) throws IOException {
        return bundle.planWrite(file);
    }
}

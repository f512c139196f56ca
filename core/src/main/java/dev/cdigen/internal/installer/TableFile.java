package dev.cdigen.internal.installer;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.edit.Entries;
import dev.cdigen.internal.edit.HostFiles;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.internal.runtime.RuntimeTable;
import java.io.IOException;
import java.util.List;

/** The runtime's table on a host. It lies beside the GPUs' spec, so that it outlives a reboot only if that does. */
public record TableFile(VisibleHost host, HostPath path) {
    static TableFile in(HostPath specDirectory, VisibleHost host) throws IOException {
        return new TableFile(
                host, new HostFiles(host.tree()).realPath(specDirectory).append(RuntimeTable.FILE_NAME));
    }

    /**
     * Plans the table. Its text is made when it is written, from the specs as they are then.
     *
     * @param specsChange whether an earlier write of the transaction changes a spec
     */
    public Write plan(boolean specsChange) throws IOException {
        return new Entries(host.tree())
                .derived(path, "the OCI edits of each device in the specs", specsChange || isStale(), this::freshText);
    }

    boolean isStale() throws IOException {
        return !host.peekText(path).equals(freshText());
    }

    private String freshText() throws IOException {
        List<HostPath> usual = Catalog.USUAL_DIRECTORIES;
        boolean isUsual =
                !new VisibleHost(host.machine()).leadingTo(path.parent(), usual).isEmpty();
        return RuntimeTable.text(host.machine(), isUsual ? usual : Lists.concat(usual, List.of(path.parent())));
    }
}

package dev.cdigen.internal.engine;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.edit.Edits;
import dev.cdigen.internal.host.HostPath;
import java.io.IOException;
import java.util.Optional;
import java.util.stream.Collectors;
import org.tomlj.Toml;

/** Gives podman or CRI-O another spec directory, in a drop-in of our own that is loaded last. */
final class SpecDirectoryDropIn {
    private static final String NAME = "zz-cdigen.conf";

    private SpecDirectoryDropIn() {}

    /**
     * Adds the drop-in if the engine does not list the directory yet.
     *
     * @param table the TOML table that holds {@code cdi_spec_dirs}
     * @param lastItem what the list ends with, such as an attribute; empty for nothing
     */
    static void add(Installation installation, EngineRequest request, Edits files, String table, String lastItem)
            throws IOException {
        EngineConfig config = installation.read();
        if (config.listsSpecDirectory(request.specDirectory(), installation.host())) {
            return;
        }
        HostPath dropIn = HostPath.of(installation.layout().config() + ".d/" + NAME);
        Optional<HostPath> later = EngineConfig.fileOf(config.cdiSpecDirectories())
                .filter(file -> file.parent().equals(dropIn.parent()) && file.compareTo(dropIn) > 0);
        if (later.isPresent()) {
            throw Code.ENGINE_EDIT_REFUSED.refusal(
                    later.get(),
                    "this file sets cdi_spec_dirs, and is loaded after " + NAME,
                    "add " + request.specDirectory() + " to it");
        }
        String items = request.addedTo(config.cdiSpecDirectories().value()).stream()
                .map(directory -> "\"" + Toml.tomlEscape(directory) + "\"")
                .collect(Collectors.joining(", "));
        files.putOwn(dropIn, "# Written by cdigen.\n[" + table + "]\ncdi_spec_dirs = [" + items + lastItem + "]\n");
    }
}

package dev.cdigen.discover.internal;

import dev.cdigen.host.internal.HostPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Discovery from Tegra lists. */
final class TegraScan {
    private TegraScan() {}

    static Devices run(Search search, Aliases aliases, IgnorePatterns ignored) throws IOException {
        List<Place> lists = TegraLists.find(search);
        TegraRows rows = new TegraRows(search, aliases, ignored);
        List<String> listedNodes = new ArrayList<>();
        List<HostPath> listFiles = new ArrayList<>();
        for (Place list : lists) {
            list.findFile().ifPresent(file -> listFiles.add(file.path()));
            for (CsvRow row : TegraLists.read(list, search.findings())) {
                rows.add(row);
                TegraRows.devicePath(row)
                        .filter(path -> !rows.isIgnored(row))
                        .ifPresent(path -> listedNodes.add(path.toString()));
            }
        }
        rows.reportAbsent();
        // What follows from a list that cannot be read would only mislead.
        search.findings().requireNoErrors();

        // Programs read it to learn which JetPack they are on.
        Optional<Place> release = TegraBoard.release(search.roots());
        if (release.isPresent() && !search.files().contains(release.get()) && !ignored.ignores(TegraBoard.RELEASE)) {
            search.files().addChain(release.get(), TegraBoard.RELEASE, false);
        }

        return new Devices(new TegraBoard(search, rows.nodes(), listedNodes).gpus(), List.of(), listFiles);
    }
}

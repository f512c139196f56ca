package dev.cdigen.internal.discover;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Finds the Windows driver store that WSL uses. Windows keeps old stores too, and names the current one only through a
 * native API. But WSL's {@code libcuda} shim is a copy of that store's {@code libcuda_loader.so}, so the digests match.
 */
final class DriverStore {
    private static final String STORES = "/usr/lib/wsl/drivers";
    private static final String DRIVER = "libcuda.so.1.1";

    private DriverStore() {}

    static RootedPath inUse(HostView host, RootedPath shim, Findings findings) throws IOException {
        RootedPath directory = host.roots().inDriver(STORES);
        List<RootedPath> stores =
                Lists.map(directory.append("nv*").append(DRIVER).expand(), RootedPath::parent);
        Optional<RootedPath> named = named(host);
        if (named.isPresent()) {
            warnIfOutdated(named.get(), storesMatching(shim, stores)).ifPresent(findings::add);
            return named.get();
        }
        if (stores.isEmpty()) {
            throw Code.DRIVER_MISSING.refusal(
                    directory,
                    "no driver store here has " + DRIVER,
                    "reinstall the driver on Windows, and restart WSL from there" + Advice.paste("wsl --shutdown"));
        }
        List<RootedPath> current = stores.size() == 1 ? stores : storesMatching(shim, stores);
        if (current.size() != 1) {
            List<RootedPath> candidates = current.isEmpty() ? stores : current;
            throw Code.WSL_STORE_AMBIGUOUS.refusal(
                    directory,
                    "any of these may be the driver in use: " + Lists.join(", ", candidates, RootedPath::name),
                    "name the one that `LD_DEBUG=files nvidia-smi -L` loads, as in "
                            + Option.LIBRARY_SEARCH_PATHS.with(candidates.get(0).path()));
        }
        return current.get(0);
    }

    private static Optional<RootedPath> named(HostView host) throws IOException {
        return Lists.first(
                host.libraryDirectories().named(),
                directory -> directory.parent().path().equals(HostPath.of(STORES))
                        && directory.append(DRIVER).findFile().isPresent());
    }

    /** Warns if the named store is not the current one. Both the option and the old store outlive a driver update. */
    private static Optional<Finding> warnIfOutdated(RootedPath named, List<RootedPath> current) {
        return current.isEmpty() || current.stream().map(RootedPath::name).anyMatch(named.name()::equals)
                ? Optional.empty()
                : Optional.of(Findings.softened(Code.DRIVER_MISMATCH.at(
                        Option.LIBRARY_SEARCH_PATHS,
                        named.name() + " is not the driver store that WSL's libcuda comes from",
                        "leave the option out, or give " + current.get(0).path())));
    }

    private static List<RootedPath> storesMatching(RootedPath shim, List<RootedPath> stores) throws IOException {
        Optional<String> wanted = digest(shim);
        return Lists.filter(
                stores, store -> wanted.isPresent() && wanted.equals(digest(store.append("libcuda_loader.so"))));
    }

    private static Optional<String> digest(RootedPath path) throws IOException {
        Optional<Resolved> file = path.findFile();
        return file.isEmpty()
                ? Optional.empty()
                : path.tree().machine().digest(file.get().path());
    }
}

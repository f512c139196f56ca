package dev.cdigen.discover.internal;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.host.internal.HostPath;
import dev.cdigen.host.internal.Lookup;
import dev.cdigen.host.internal.Machine;
import dev.cdigen.host.internal.Resolved;
import dev.cdigen.host.internal.Tree;
import java.io.IOException;
import java.util.Optional;

/** The three roots that a host is read from, and the paths that options name in them. */
final class Roots {
    private final Tree host;
    private final Tree driver;
    private final Tree dev;

    Roots(Machine machine, DiscoverOptions options) throws IOException {
        host = new Tree(machine);
        driver = host.rootedAt(requireDirectory("--driver-root", options.driverRoot()));
        if (options.devRoot().isPresent()) {
            dev = host.rootedAt(requireDirectory("--dev-root", options.devRoot().get()));
            if (dev.lookUp(NodeDirectory.DEV) instanceof Lookup.Absent absent && absent.recorded()) {
                throw Code.OPTION_INVALID.refusal(
                        "--dev-root", dev.root() + " has no dev directory", "name the directory above dev, such as /");
            }
        } else {
            dev = inDriver("/dev").isDirectory() ? driver : host;
        }
    }

    Machine machine() {
        return host.machine();
    }

    Tree host() {
        return host;
    }

    Place onHost(String path) {
        return new Place(host, HostPath.of(path));
    }

    Place inDriver(String path) {
        return new Place(driver, HostPath.ROOT.append(path));
    }

    Place inDev(String path) {
        return new Place(dev, HostPath.ROOT.append(path));
    }

    /** Returns the place of something already found: in the driver root if it lies there. */
    Place placeOf(Resolved found) {
        return found.path().startsWith(driver.root())
                ? new Place(driver, driver.inside(found.path()))
                : new Place(host, found.path());
    }

    /** Returns the place that an absolute path in a manifest or a run path means. */
    Place referredTo(String path) {
        return NixStore.contains(HostPath.of(path)) ? onHost(path) : inDriver(path);
    }

    /** Returns the path that an option names, in the driver root or else on the host; nothing if it is in neither. */
    Optional<Place> named(String option, String text) throws IOException {
        HostPath path = machine().requirePath(option, text);
        Place inDriver = new Place(driver, driver.inside(path));
        if (inDriver.find().isPresent()) {
            return Optional.of(inDriver);
        }
        return findRecorded(option, path).map(found -> new Place(host, path));
    }

    /** Returns a directory that an option names, and makes sure that a snapshot knows what is in it. */
    Place namedDirectory(String option, String text) throws IOException {
        Optional<Place> place = named(option, text);
        if (place.isEmpty() || !place.get().isDirectory()) {
            throw notADirectory(option, text);
        }
        requireContent(option, place.get());
        return place.get();
    }

    /** Returns what a host path leads to, and refuses if a snapshot cannot say. */
    Optional<Resolved> findRecorded(String option, HostPath path) throws IOException {
        Lookup lookup = host.lookUp(path);
        if (lookup instanceof Lookup.Absent absent && !absent.recorded()) {
            throw notRecorded(option, path);
        }
        return lookup.found();
    }

    /** Refuses if a snapshot knows that {@code place} exists, but not what it holds. */
    void requireContent(String option, Place place) throws IOException {
        if (!machine().knowsContent(place.find().orElseThrow().path())) {
            throw notRecorded(option, place);
        }
    }

    private Resolved requireDirectory(String option, String text) throws IOException {
        return findRecorded(option, machine().requirePath(option, text))
                .filter(found -> found.status().isDirectory())
                .orElseThrow(() -> notADirectory(option, text));
    }

    private static CdiException notADirectory(String option, String text) {
        return Code.OPTION_INVALID.refusal(
                option,
                text + " is not a directory on the host",
                "check the path; with --root or --snapshot, write it as that host sees it");
    }

    static CdiException notRecorded(String option, Object path) {
        return Code.SNAPSHOT_INCOMPLETE.refusal(
                option,
                "the snapshot did not record " + path,
                "rescan on the host with the same option: cdi scan " + option + " " + path + " --output FILE");
    }
}

package dev.cdigen.internal.discover;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Lookup;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.Tree;
import java.io.IOException;
import java.util.Optional;

/** The three roots from which a host is read: its own, the driver's and the devices'. */
final class Roots {
    private final Tree host;
    private final Tree driver;
    private final Tree dev;

    Roots(Machine machine, DiscoverOptions options) throws IOException {
        host = new Tree(machine);
        driver = host.rootedAt(requireDirectory(Option.DRIVER_ROOT, options.driverRoot()));
        if (options.devRoot().isPresent()) {
            dev = host.rootedAt(
                    requireDirectory(Option.DEV_ROOT, options.devRoot().get()));
            if (dev.lookUp(RootedPath.DEV) instanceof Lookup.Absent absent && absent.recorded()) {
                throw Code.OPTION_INVALID.refusal(
                        Option.DEV_ROOT,
                        dev.root() + " has no dev directory",
                        "name the directory above dev, such as /");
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

    RootedPath onHost(String path) {
        return new RootedPath(host, HostPath.of(path));
    }

    RootedPath inDriver(String path) {
        return new RootedPath(driver, HostPath.ROOT.append(path));
    }

    RootedPath inDev(String path) {
        return new RootedPath(dev, HostPath.ROOT.append(path));
    }

    /** Returns the text of a file of the host's kernel, stripped; empty if there is none. */
    String kernelSetting(String path) throws IOException {
        return host.text(HostPath.of(path)).orElse("").strip();
    }

    /** Returns the path of a resolved file, relative to the driver root if it lies there. */
    RootedPath pathOf(Resolved found) {
        return found.path().startsWith(driver.root())
                ? new RootedPath(driver, driver.inside(found.path()))
                : new RootedPath(host, found.path());
    }

    /** Returns the place that an absolute path in a manifest or a run path means. */
    RootedPath referredTo(String path) {
        return HostPath.of(path).isInNixStore() ? onHost(path) : inDriver(path);
    }

    /** Returns the path that an option names, in the driver root or else on the host; nothing if it is in neither. */
    Optional<RootedPath> named(Option option, String text) throws IOException {
        HostPath path = machine().requirePath(option, text);
        RootedPath inDriver = new RootedPath(driver, driver.inside(path));
        if (inDriver.find().isPresent()) {
            return Optional.of(inDriver);
        }
        return findRecorded(option, path).map(found -> new RootedPath(host, path));
    }

    /** Returns a directory that an option names, and makes sure that a snapshot knows what is in it. */
    RootedPath namedDirectory(Option option, String text) throws IOException {
        Optional<RootedPath> place = named(option, text);
        if (place.isEmpty() || !place.get().isDirectory()) {
            throw notADirectory(option, text);
        }
        requireContent(option, place.get());
        return place.get();
    }

    /** Returns what a host path leads to, and refuses if a snapshot cannot say. */
    Optional<Resolved> findRecorded(Option option, HostPath path) throws IOException {
        Lookup lookup = host.lookUp(path);
        if (lookup instanceof Lookup.Absent absent && !absent.recorded()) {
            throw notRecorded(option, path);
        }
        return lookup.found();
    }

    /** Refuses if a snapshot knows that {@code place} exists, but not what it holds. */
    void requireContent(Option option, RootedPath place) throws IOException {
        if (!machine().knowsContent(place.find().orElseThrow().path())) {
            throw notRecorded(option, place);
        }
    }

    private Resolved requireDirectory(Option option, String text) throws IOException {
        return findRecorded(option, machine().requirePath(option, text))
                .filter(found -> found.status().isDirectory())
                .orElseThrow(() -> notADirectory(option, text));
    }

    private static CdiException notADirectory(Option option, String text) {
        return Code.OPTION_INVALID.refusal(
                option,
                text + " is not a directory on the host",
                "check the path; with " + Option.ROOT.mention() + " or " + Option.SNAPSHOT.mention()
                        + ", write it as that host sees it");
    }

    static CdiException notRecorded(Option option, Object path) {
        return Code.SNAPSHOT_INCOMPLETE.refusal(
                option,
                "the snapshot did not record " + path,
                "scan the host again with the same option"
                        + Advice.paste(Job.SCAN.with(option.with(path), Option.OUTPUT.with("host.json"))));
    }
}

package dev.cdigen.internal.ldso;

import dev.cdigen.internal.elf.LdSoConf;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Simulates NVIDIA's {@code update-ldcache} hook, which writes drop-ins into the container and runs the host's
 * {@code ldconfig} there. Follows {@code internal/ldconfig/ldconfig.go} of the toolkit 1.20.0.
 */
final class UpdateLdcacheHook {
    static final HostPath CONF = HostPath.of("/etc/ld.so.conf");
    static final HostPath DROP_INS = HostPath.of("/etc/ld.so.conf.d");

    private final Tree host;
    private final ContainerFiles view;
    private final NvidiaHookCall hook;
    private final List<HostPath> folders;

    /** Each directory for {@code ldconfig}, in order, with the reason that it is scanned. */
    private final Map<HostPath, String> directories = new LinkedHashMap<>();

    UpdateLdcacheHook(Tree host, ContainerFiles view, NvidiaHookCall hook) {
        this.host = host;
        this.view = view;
        this.hook = hook;
        this.folders =
                hook.values("folder").stream().map(HostPath.ROOT::resolve).toList();
    }

    /** Returns the cache that the hook leaves, if it writes one. */
    Optional<LibraryCache> run() throws IOException {
        // A spec does not say which release its hook is, but the program holds the names of its drop-ins.
        String program = BuiltInDirectories.content(
                host, HostPath.ROOT.resolve(hook.hook().path()));
        boolean old = program.contains("nvcr-*.conf") && !program.contains("zz-nvcr-*.conf");
        if (old) {
            prepareAsOldReleases(program.contains("00-nvcr-*.conf") ? "00-nvcr-*.conf" : "nvcr-*.conf");
        } else {
            prepare();
        }
        LdSoConf.listings(view.tree(), CONF)
                .forEach((directory, file) -> directories.putIfAbsent(directory, file + " lists it"));
        HostPath ldconfig = ldconfig();
        BuiltInDirectories.ofLdconfig(host, ldconfig)
                .forEach(directory -> directories.putIfAbsent(directory, "it is built into that ldconfig"));

        LibraryCache cache = Ldconfig.run(
                view, directories, "the cache that the update-ldcache hook rebuilds with the host's " + ldconfig);
        return old && view.tree().findFile(LibraryCache.FILE).isEmpty() ? Optional.empty() : Optional.of(cache);
    }

    private HostPath ldconfig() throws IOException {
        String named = hook.values("ldconfig-path").stream().reduce("/sbin/ldconfig", (earlier, later) -> later);
        HostPath real = HostPath.ROOT.resolve(named + ".real");
        return host.findFile(real).isPresent() ? real : HostPath.ROOT.resolve(named);
    }

    /**
     * Writes the one drop-in of releases up to 1.18.0, as in 1.17.3's
     * {@code cmd/nvidia-cdi-hook/update-ldcache/update-ldcache.go}.
     */
    private void prepareAsOldReleases(String dropIn) throws IOException {
        if (view.tree().findDirectory(DROP_INS).isPresent()) {
            view.write(DROP_INS.append(dropIn), lines(folders));
        } else {
            folders.forEach(folder -> directories.putIfAbsent(folder, "the hook names it with --folder"));
        }
    }

    private void prepare() throws IOException {
        if (view.tree().findEntry(CONF).isEmpty()) {
            view.write(CONF, "include " + DROP_INS + "/*.conf\n");
        }
        int machine = BuiltInDirectories.machine(view.tree());
        List<HostPath> system = BuiltInDirectories.ofFamily(view.tree(), machine);
        List<HostPath> added = new ArrayList<>(folders);
        added.removeAll(system);
        added.removeAll(LdSoConf.directories(view.tree(), CONF));
        view.write(DROP_INS.append("00-nvcr-*.conf"), lines(added));
        view.write(DROP_INS.append("zz-nvcr-*.conf"), lines(system));
        if (view.tree().findFile(HostPath.of("/etc/alpine-release")).isPresent()) {
            HostPath file = BuiltInDirectories.muslPathFile(machine);
            view.write(file, view.tree().text(file).orElse("") + lines(added) + lines(system));
        }
    }

    private static String lines(List<HostPath> directories) {
        return directories.stream().map(directory -> directory + "\n").collect(Collectors.joining());
    }
}

package dev.cdigen.containerd.internal.read;

import dev.cdigen.host.internal.HostPath;
import dev.cdigen.host.internal.Tree;
import java.io.IOException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * k3s or RKE2, which write the config of their own containerd anew at each start.
 *
 * @param config that config
 * @param data their data directory
 */
public record Rancher(HostPath config, HostPath data) {
    private static final Pattern CONFIG = Pattern.compile("(.*/(?:k3s|rke2))/agent/etc/containerd/config\\.toml");

    public static Optional<Rancher> owning(HostPath config) {
        Matcher path = CONFIG.matcher(config.toString());
        return path.matches() ? Optional.of(new Rancher(config, HostPath.of(path.group(1)))) : Optional.empty();
    }

    /** Returns a place for our settings, if the config is of a release that imports a directory of drop-ins. */
    Optional<HostPath> dropIn(ConfigTree tree) throws IOException {
        HostPath directory = config.parent().append("config-v3.toml.d");
        return tree.file(config).strings(Keys.IMPORTS).contains(directory + "/*.toml")
                ? Optional.of(directory.append("cdigen.toml"))
                : Optional.empty();
    }

    /** Returns the systemd service that starts this containerd. */
    public String service(Tree host) throws IOException {
        if (host.findDirectory(data.append("server")).isEmpty()) {
            return data.name() + "-agent";
        }
        return data.name().equals("k3s") ? "k3s" : "rke2-server";
    }
}

package dev.cdigen.internal.containerd;

import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import java.io.IOException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The config of the containerd inside k3s or RKE2, which they write anew at each start.
 *
 * @param config the file
 * @param data their data directory
 */
public record RancherConfig(HostPath config, HostPath data) {
    private static final Pattern CONFIG = Pattern.compile("(.*/(?:k3s|rke2))/agent/etc/containerd/config\\.toml");

    public static Optional<RancherConfig> owning(HostPath config) {
        Matcher path = CONFIG.matcher(config.toString());
        return path.matches() ? Optional.of(new RancherConfig(config, HostPath.of(path.group(1)))) : Optional.empty();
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
        return service(data.name(), host.findDirectory(data.append("server")).isPresent());
    }

    /** Returns the service of {@code k3s} or {@code rke2}. RKE2 installs those of both roles, and a node runs only one. */
    public static String service(String name, boolean isServer) {
        if (!isServer) {
            return name + "-agent";
        }
        return name.equals("k3s") ? name : name + "-server";
    }
}

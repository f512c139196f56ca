package dev.cdigen.internal.containerd;

import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The files and services of k3s or RKE2, each of which writes its containerd's config from a template at every start.
 * The templates are those of {@code pkg/agent/containerd/config.go} in k3s (commit 06ea261). RKE2 uses the same layout.
 *
 * @param data the data directory, whose last name is {@code k3s} or {@code rke2}
 */
public record RancherConfig(HostPath data) {
    public static final RancherConfig K3S = new RancherConfig(HostPath.of("/var/lib/rancher/k3s"));
    public static final RancherConfig RKE2 = new RancherConfig(HostPath.of("/var/lib/rancher/rke2"));

    private static final Pattern CONFIG = Pattern.compile("(.*/(?:k3s|rke2))/agent/etc/containerd/config\\.toml");

    /** Returns the distribution that writes {@code config}, wherever its data directory is. */
    public static Optional<RancherConfig> owning(HostPath config) {
        Matcher path = CONFIG.matcher(config.toString());
        return path.matches() ? Optional.of(new RancherConfig(HostPath.of(path.group(1)))) : Optional.empty();
    }

    /** Returns the name of the template for a config version. If both exist, that of version 3 is used. */
    public static String templateName(int version) {
        return version < 3 ? "config.toml.tmpl" : "config-v3.toml.tmpl";
    }

    public String name() {
        return data.name();
    }

    /** Returns containerd's config, which is read and never edited. */
    public HostPath config() {
        return data.append("agent/etc/containerd/config.toml");
    }

    /** Returns the distribution's own settings. */
    public HostPath settings() {
        return HostPath.of("/etc/rancher/" + name() + "/config.yaml");
    }

    /** Returns the systemd service. RKE2 installs those of both roles, so the data directory says which one runs. */
    public String service(Tree host) throws IOException {
        if (!new VisibleHost(host.machine()).mayHave(data.append("server"))) {
            return name() + "-agent";
        }
        return name().equals("k3s") ? name() : name() + "-server";
    }

    /** Returns the fix for CDI being off. A template cannot add the key to the table that its base defines. */
    public String howToEnableCdi() {
        return "use a " + name() + " with containerd 2, or set enable_cdi = true in a whole " + templateName(2)
                + " beside it";
    }

    /** Returns the fix for any other wrong setting in the config. */
    String howToCorrect() {
        return "correct the template beside it, from which " + name() + " writes the file at each start";
    }

    /** Returns a place for our settings, if the config is of a release that imports a directory of drop-ins. */
    Optional<HostPath> dropIn(ConfigTree tree) throws IOException {
        HostPath directory = config().parent().append("config-v3.toml.d");
        return tree.file(config()).strings(Keys.IMPORTS).contains(directory + "/*.toml")
                ? Optional.of(directory.append("cdigen.toml"))
                : Optional.empty();
    }
}

package dev.cdigen.cli;

import dev.cdigen.Cdi;
import dev.cdigen.containerd.Containerd;
import dev.cdigen.engine.ContainerEngine;
import dev.cdigen.finding.Code;
import java.util.Optional;

/** The options that say which engine is meant. */
final class EngineFlags extends Flags {
    private static final String CONTAINERD = "containerd";

    private final Flag<String> engine = add(Flag.text(
                    "--runtime ENGINE",
                    "One of {values} (default: containerd). Add @USER if it is rootless, and :RELEASE"
                            + " if that cannot be found.")
            .suggesting(ContainerEngine.names()));

    private final Flag<String> config = add(Flag.text(
            "--config FILE", "The engine's main config. Default: the usual one, such as /etc/containerd/config.toml."));

    private final Flag<String> release = add(Flag.text(
                    "--containerd-version RELEASE",
                    "The release that runs, such as 1.7.24. Default: all that read the config's version.")
            .rare());

    private final RootFlag root = include(new RootFlag());

    EngineFlags() {
        super("Which engine");
    }

    /** Returns the engine, with the release from whichever option gave one. */
    ContainerEngine engine() {
        ContainerEngine named = Cdi.engine(root.host(), engine.orElse(CONTAINERD));
        if (release.isGiven()) {
            if (!named.kind().equals(CONTAINERD)) {
                throw Code.UNSUPPORTED.refusal(
                        "--containerd-version", "it is only for containerd", "write --runtime ENGINE:RELEASE");
            }
            if (named.release().isPresent()) {
                throw new UsageException("give the release after --runtime or as --containerd-version, not both");
            }
            // This refuses a release that is not supported, and names the option that gave it.
            Cdi.containerd(root.host()).withRelease(release.get());
            named = Cdi.engine(root.host(), CONTAINERD + ":" + release.get());
        }
        return config.isGiven() ? named.withConfig(config.get()) : named;
    }

    /** Returns containerd, however it was named; nothing if another engine is meant. */
    Optional<Containerd> containerd() {
        ContainerEngine named = engine();
        if (!named.kind().equals(CONTAINERD)) {
            return Optional.empty();
        }
        Containerd usual = Cdi.containerd(root.host());
        Containerd containerd = config.isGiven() ? usual.withConfig(config.get()) : usual;
        return Optional.of(named.release().map(containerd::withRelease).orElse(containerd));
    }

    /** Returns what the output calls the engine, such as {@code podman@alice}. */
    String label() {
        ContainerEngine named = engine();
        return named.kind() + named.user().map(user -> "@" + user).orElse("");
    }
}

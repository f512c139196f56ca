package dev.cdigen.internal.containerd;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Recognises configs that another program writes, where an edit would be lost at the next start. The paths and marks of k0s and MicroK8s are from their documentation; {@link RancherConfig} has those of k3s and RKE2. */
public final class GeneratedConfigs {
    /** Who writes a file, known by its path or its opening comment, and where a change belongs instead. */
    private record Generator(String name, Pattern path, Optional<Pattern> comment, String fix) {
        Generator(String name, String path, @Nullable String comment, String fix) {
            this(
                    name,
                    Pattern.compile(path),
                    Optional.ofNullable(comment).map(text -> Pattern.compile("(?i)\\s*#\\s*" + text)),
                    fix);
        }

        boolean owns(HostPath named, HostPath real, String text) {
            return Stream.of(named, real).map(HostPath::toString).anyMatch(path.asMatchPredicate())
                    || comment.filter(start -> start.matcher(text).lookingAt()).isPresent();
        }
    }

    private static final Generator NIXOS = new Generator(
            "NixOS",
            "/nix/store/.*",
            null,
            "set services.cdigen.enable, or for NVIDIA's runtime import the module that this prints"
                    + Advice.paste(Job.CONFIGURE.with(Option.PRINT.with("nix"))));

    private static final List<Generator> GENERATORS = List.of(
            rancher("RKE2", "rke2", ".*/rke2"),
            rancher("k3s", "k3s", ".*"),
            new Generator(
                    "k0s",
                    "/run/k0s/.*",
                    "k0s_managed=true",
                    "save what this prints as /etc/k0s/containerd.d/nvidia.toml"
                            + Advice.paste(Job.CONFIGURE.with(Option.PRINT.with("toml")))),
            new Generator(
                    "MicroK8s",
                    "/var/snap/microk8s/[^/]+/args/containerd\\.toml",
                    null,
                    "give " + Option.CONFIG.mention() + " the containerd-template.toml beside it"),
            NIXOS);

    private static final List<String> EMBEDDED = List.of(
            RancherConfig.K3S.config().toString(),
            RancherConfig.RKE2.config().toString(),
            "/run/k0s/containerd-cri.toml",
            "/var/snap/microk8s/current/args/containerd.toml");

    private GeneratedConfigs() {}

    public static boolean isGenerated(ConfigTree tree) throws IOException {
        return generatorOf(tree, tree.root()).isPresent();
    }

    /** Returns the fix for CDI being off in the containerd that listens at {@code socket}. RKE2 has k3s's socket. */
    public static String howToEnableCdi(String socket) {
        if (socket.contains("/k3s/")) {
            return RancherConfig.K3S.howToEnableCdi() + "; the same holds for RKE2";
        }
        if (socket.contains("/k0s/")) {
            return "save what this prints as /etc/k0s/containerd.d/nvidia.toml, and restart k0s"
                    + Advice.paste(Job.CONFIGURE.with(Option.CDI_ONLY, Option.PRINT.with("toml")));
        }
        return socket.contains("/microk8s/")
                ? "turn CDI on, and restart MicroK8s"
                        + Advice.asRoot(Job.CONFIGURE.with(
                                Option.CDI_ONLY,
                                Option.CONFIG.with("/var/snap/microk8s/current/args/containerd-template.toml")))
                : "turn CDI on, and restart containerd" + Advice.asRoot(Job.CONFIGURE.with(Option.CDI_ONLY));
    }

    public static void requireEditable(ConfigTree tree, HostPath file) throws IOException {
        HostPath inUse = file.equals(tree.root()) ? orVisibleEmbedded(tree).root() : file;
        Optional<Generator> generator = generatorOf(tree, inUse);
        if (generator.isPresent()) {
            throw Code.CONTAINERD_CONFIG_GENERATED.refusal(
                    file,
                    generator.get().name() + " generates containerd's config, so an edit here would not last",
                    byDropIn(tree.startingAt(inUse), List.of())
                            .orElse(generator.get().fix()));
        }
    }

    /** Returns the fix that gives this config the options: a command for it, or advice for its generator. */
    static String howToConfigure(ConfigTree tree, Object... options) throws IOException {
        Optional<RancherConfig> rancher = RancherConfig.owning(tree.root(), tree.host());
        if (rancher.isPresent()) {
            boolean onlyCdi = List.of(options).equals(List.of(Option.CDI_ONLY));
            return byDropIn(tree, List.of(options))
                    .orElse(
                            onlyCdi
                                    ? rancher.get().howToEnableCdi()
                                    : rancher.get().howToCorrect());
        }
        return generatorOf(tree, tree.root())
                .map(Generator::fix)
                .orElseGet(() -> "change the config" + Advice.asRoot(tree.job(Job.CONFIGURE, List.of(options))));
    }

    /** Where the usual config does not exist, returns that of a distribution's own containerd, if there is one. */
    public static ConfigTree orEmbedded(ConfigTree tree) throws IOException {
        boolean unused = tree.root().equals(ConfigTree.DEFAULT_ROOT)
                && tree.text(tree.root()).isEmpty();
        return unused ? embedded(tree).map(tree::startingAt).orElse(tree) : tree;
    }

    /** Returns a note if a Kubernetes distribution runs its own containerd, so that the default config does not affect pods. */
    public static List<Finding> besideTheUsual(ConfigTree tree) throws IOException {
        try {
            Optional<HostPath> other = tree.root().equals(ConfigTree.DEFAULT_ROOT) ? embedded(tree) : Optional.empty();
            return other.stream()
                    .map(config -> Code.CONTAINERD_CONFIG_GENERATED.at(
                            tree.root(),
                            "this host's Kubernetes runs a containerd of its own, which does not read this file",
                            "for pods, add " + Option.CONFIG.with(config)))
                    .map(finding -> Findings.withSeverity(Severity.NOTE, finding))
                    .toList();
        } catch (AccessDeniedException needsRoot) {
            return List.of();
        }
    }

    private static ConfigTree orVisibleEmbedded(ConfigTree tree) throws IOException {
        try {
            return orEmbedded(tree);
        } catch (AccessDeniedException needsRoot) {
            return tree;
        }
    }

    private static Optional<HostPath> embedded(ConfigTree tree) throws IOException {
        return Lists.first(
                Lists.map(EMBEDDED, HostPath::of),
                config -> tree.host().find(config).isPresent());
    }

    private static Optional<Generator> generatorOf(ConfigTree tree, HostPath file) throws IOException {
        String text = tree.text(file).orElse("");
        return Lists.first(
                GENERATORS,
                generator -> generator.owns(file, tree.realPath(file), text)
                        || (generator.equals(NIXOS) && isUnusedOnNixos(tree, file)));
    }

    /** Returns the command that puts the options in a drop-in, for a k3s or RKE2 that imports those. */
    private static Optional<String> byDropIn(ConfigTree tree, List<Object> options) throws IOException {
        Optional<RancherConfig> rancher = RancherConfig.owning(tree.root(), tree.host());
        Optional<HostPath> dropIn = rancher.isPresent() ? rancher.get().dropIn(tree) : Optional.empty();
        return dropIn.map(file -> Lists.concat(List.of(Option.DROP_IN.with(file)), options))
                .map(all -> "write a drop-in, which it imports" + Advice.asRoot(tree.job(Job.CONFIGURE, all)));
    }

    /** NixOS starts containerd with a config in its store, and would never read one that we created. */
    private static boolean isUnusedOnNixos(ConfigTree tree, HostPath file) throws IOException {
        return file.equals(ConfigTree.DEFAULT_ROOT)
                && tree.host().find(HostPath.of("/etc/NIXOS")).isPresent();
    }

    private static Generator rancher(String name, String program, String data) {
        return new Generator(
                name,
                data + "/agent/etc/containerd/config(-v3)?\\.toml(\\.tmpl)?",
                "File generated by " + program,
                name
                        + " adds the NVIDIA runtime itself if it finds it at start, or else use the template that this prints"
                        + Advice.paste(Job.CONFIGURE.with(Option.PRINT.with("k3s"))));
    }
}

package dev.cdigen.internal.engine;

import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.containerd.RancherConfig;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.ReleaseNumber;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The engines that are known, and how they are found on a host or by name. */
public final class Engines {
    private static final Engine CONTAINERD = new ContainerdEngine();

    private static final List<Engine> ALL = List.of(
            CONTAINERD,
            new CriO(),
            new Docker(),
            new Rancher(RancherConfig.K3S),
            new Podman(),
            new Rancher(RancherConfig.RKE2));

    private Engines() {}

    /** Returns the engines that run the host's containers, each followed by the users who run it rootless. */
    public static List<Installation> find(VisibleHost host) throws IOException {
        List<Installation> found = new ArrayList<>();
        List<User> users = User.all(host);
        Daemons daemons = Daemons.on(host);
        for (Engine engine : ALL) {
            Installation system = Installation.of(engine, host, daemons, Optional.empty());
            if (engine.isInUse(system)) {
                found.add(system.resolved(Optional.empty(), false));
            }
            for (User user : users) {
                Optional<HostPath> trace = engine.facts().rootlessTrace().map(user.home()::append);
                if (trace.isPresent()
                        && (host.peek(trace.get()).isPresent()
                                || !daemons.of(engine.facts().program(), Optional.of(user))
                                        .isEmpty())) {
                    found.add(Installation.of(engine, host, daemons, Optional.of(user))
                            .resolved(Optional.empty(), false));
                }
            }
        }
        return found;
    }

    /** Returns the engines that are found, and those that have {@code names}, which win. */
    public static List<Installation> findAnd(List<String> names, VisibleHost host) throws IOException {
        Map<String, Installation> byName = new LinkedHashMap<>();
        find(host).forEach(found -> byName.put(found.name(), found));
        for (String name : names) {
            Installation named = named(EngineName.parse(name, Option.SETUP_ENGINES), host);
            byName.put(named.name(), named);
        }
        return List.copyOf(byName.values());
    }

    /** Returns the engine that a user named, installed or not. Its release is looked for unless that was given. */
    public static Installation named(EngineName name, VisibleHost host) throws IOException {
        Optional<User> user =
                name.user().isPresent() ? Optional.of(User.named(name.user().get(), host)) : Optional.empty();
        return Installation.of(name.engine(), host, Daemons.on(host), user).resolved(name.release(), true);
    }

    /** Returns the engine whose containerd config is {@code file}: k3s or RKE2 if it is theirs, and else containerd. */
    public static Installation containerdWith(HostPath file, VisibleHost host) throws IOException {
        Engine owner = RancherConfig.owning(file, host.tree())
                .flatMap(rancher -> withName(rancher.name()))
                .orElse(CONTAINERD);
        return named(new EngineName(owner, Optional.empty(), Optional.empty()), host)
                .withConfig(file);
    }

    /** Returns containerd exactly as described. Its release is not looked for. */
    public static Installation containerd(HostPath config, Optional<ReleaseNumber> release, VisibleHost host) {
        return new Installation(
                CONTAINERD,
                host,
                Daemons.NONE,
                Optional.empty(),
                Optional.empty(),
                release,
                Optional.empty(),
                Optional.of(config),
                true);
    }

    /** Returns the host's containerd, with the config that its process or unit names. Its release is not looked for. */
    public static Installation hostsContainerd(VisibleHost host) throws IOException {
        return Installation.of(CONTAINERD, host, Daemons.on(host), Optional.empty());
    }

    /** Returns the configs that k3s and RKE2 have written, wherever their data is. */
    public static List<HostPath> rancherConfigs(VisibleHost host) throws IOException {
        Daemons daemons = Daemons.on(host);
        List<HostPath> configs = Lists.map(
                Lists.filter(ALL, Rancher.class::isInstance),
                engine -> Installation.of(engine, host, daemons, Optional.empty())
                        .layout()
                        .config());
        return Lists.filter(configs, config -> host.peek(config).isPresent());
    }

    /** Returns whether the engine is containerd, or brings one. */
    public static boolean isContainerd(Installation installation) {
        return installation.engine() instanceof ContainerdEngine;
    }

    /** Returns whether the engine defines the runtime nvidia itself, if it finds that program as it starts. */
    public static boolean findsRuntimeItself(Installation installation) {
        return installation.engine() instanceof Rancher;
    }

    /** Returns whether a kubelet can use the engine. */
    public static boolean servesPods(Installation installation) {
        return isContainerd(installation) || installation.engine() instanceof CriO;
    }

    public static List<String> names() {
        return ALL.stream().map(engine -> engine.facts().name()).toList();
    }

    static Optional<Engine> withName(String name) {
        return ALL.stream().filter(engine -> engine.facts().name().equals(name)).findFirst();
    }
}

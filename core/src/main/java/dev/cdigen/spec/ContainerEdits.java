package dev.cdigen.spec;

import dev.cdigen.internal.spec.InvalidValueException;
import dev.cdigen.internal.spec.Rules;
import dev.cdigen.internal.text.Quoted;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Changes to a container's OCI config. Each list keeps the order in which it was built. */
public final class ContainerEdits extends Value {
    private final List<String> env;
    private final List<DeviceNode> deviceNodes;
    private final List<NetDevice> netDevices;
    private final List<Hook> hooks;
    private final List<Mount> mounts;
    private final @Nullable IntelRdt intelRdt;
    private final List<Long> additionalGids;

    private ContainerEdits(Builder builder) {
        super("env deviceNodes netDevices hooks mounts intelRdt additionalGids");
        env = List.copyOf(builder.env);
        deviceNodes = List.copyOf(builder.deviceNodes);
        netDevices = List.copyOf(builder.netDevices);
        hooks = List.copyOf(builder.hooks);
        mounts = List.copyOf(builder.mounts);
        intelRdt = builder.intelRdt;
        additionalGids = List.copyOf(builder.additionalGids);
    }

    public static Builder builder() {
        return new Builder();
    }

    public List<String> env() {
        return env;
    }

    public List<DeviceNode> deviceNodes() {
        return deviceNodes;
    }

    public List<NetDevice> netDevices() {
        return netDevices;
    }

    public List<Hook> hooks() {
        return hooks;
    }

    public List<Mount> mounts() {
        return mounts;
    }

    public Optional<IntelRdt> intelRdt() {
        return Optional.ofNullable(intelRdt);
    }

    public List<Long> additionalGids() {
        return additionalGids;
    }

    public boolean isEmpty() {
        return env.isEmpty()
                && deviceNodes.isEmpty()
                && netDevices.isEmpty()
                && hooks.isEmpty()
                && mounts.isEmpty()
                && intelRdt == null
                && additionalGids.isEmpty();
    }

    @Override
    List<?> fields() {
        return Arrays.asList(env, deviceNodes, netDevices, hooks, mounts, intelRdt, additionalGids);
    }

    /** Starts empty. A method throws {@link IllegalArgumentException} for a value that engines refuse. */
    public static final class Builder {
        private final List<String> env = new ArrayList<>();
        private final List<DeviceNode> deviceNodes = new ArrayList<>();
        private final List<NetDevice> netDevices = new ArrayList<>();
        private final Set<String> hostInterfaces = new HashSet<>();
        private final Set<String> containerInterfaces = new HashSet<>();
        private final List<Hook> hooks = new ArrayList<>();
        private final List<Mount> mounts = new ArrayList<>();
        private @Nullable IntelRdt intelRdt;
        private final List<Long> additionalGids = new ArrayList<>();

        private Builder() {}

        /** Takes {@code NAME=value}. */
        public Builder addEnv(String entry) {
            env.add(Rules.requireEnv(entry));
            return this;
        }

        public Builder addDeviceNode(DeviceNode node) {
            deviceNodes.add(node);
            return this;
        }

        /** Needs CDI 1.1.0. Neither of the device's names may repeat. */
        public Builder addNetDevice(NetDevice device) {
            requireUnused(hostInterfaces, "hostInterfaceName", device.hostInterfaceName());
            requireUnused(containerInterfaces, "interface name", device.name());
            hostInterfaces.add(device.hostInterfaceName());
            containerInterfaces.add(device.name());
            netDevices.add(device);
            return this;
        }

        public Builder addHook(Hook hook) {
            hooks.add(hook);
            return this;
        }

        public Builder addMount(Mount mount) {
            mounts.add(mount);
            return this;
        }

        /** Needs CDI 0.7.0. */
        public Builder intelRdt(IntelRdt intelRdt) {
            this.intelRdt = intelRdt;
            return this;
        }

        /** Adds a supplementary group to the container's process. Needs CDI 0.7.0. */
        public Builder addGid(long gid) {
            additionalGids.add(Rules.requireUint32("gid", gid));
            return this;
        }

        public ContainerEdits build() {
            return new ContainerEdits(this);
        }

        private static void requireUnused(Set<String> used, String field, String name) {
            if (used.contains(name)) {
                throw new InvalidValueException(
                        "the " + field + " " + Quoted.of(name) + " is repeated", "list it once");
            }
        }
    }
}

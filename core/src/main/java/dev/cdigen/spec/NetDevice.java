package dev.cdigen.spec;

import dev.cdigen.internal.spec.Rules;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A network interface to move into the container. It needs CDI 1.1.0. */
public final class NetDevice {
    private final String hostInterfaceName;
    private final String name;

    private NetDevice(String hostInterfaceName, String name) {
        this.hostInterfaceName = Rules.requireNonEmpty("hostInterfaceName", hostInterfaceName);
        this.name = Rules.requireNonEmpty("name", name);
    }

    /**
     * Returns the host's interface, to be called {@code name} in the container.
     *
     * @throws IllegalArgumentException if a name is empty
     */
    public static NetDevice of(String hostInterfaceName, String name) {
        return new NetDevice(hostInterfaceName, name);
    }

    public String hostInterfaceName() {
        return hostInterfaceName;
    }

    public String name() {
        return name;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof NetDevice that
                && hostInterfaceName.equals(that.hostInterfaceName)
                && name.equals(that.name);
    }

    @Override
    public int hashCode() {
        return Objects.hash(hostInterfaceName, name);
    }

    @Override
    public String toString() {
        return "NetDevice[hostInterfaceName=" + hostInterfaceName + ", name=" + name + "]";
    }
}

package dev.cdigen.spec;

import dev.cdigen.internal.spec.Rules;
import java.util.Arrays;
import java.util.List;

/** A network interface to move into the container. It needs CDI 1.1.0. */
public final class NetDevice extends Value {
    private final String hostInterfaceName;
    private final String name;

    private NetDevice(String hostInterfaceName, String name) {
        super("hostInterfaceName name");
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
    List<?> fields() {
        return Arrays.asList(hostInterfaceName, name);
    }
}

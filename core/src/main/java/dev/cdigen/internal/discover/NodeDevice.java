package dev.cdigen.internal.discover;

import java.util.List;

/**
 * A device that is not one GPU, and so has one name whatever the naming options say.
 *
 * @param name such as {@code all}, or an IMEX channel's number
 * @param nodes its own nodes; only {@link #NONE} has none
 */
public record NodeDevice(String name, List<DevNode> nodes) {
    /** Gives a container what all devices share, and no GPU. */
    public static final NodeDevice NONE = new NodeDevice("none", List.of());

    public static NodeDevice all(List<DevNode> nodes) {
        return new NodeDevice("all", nodes);
    }
}

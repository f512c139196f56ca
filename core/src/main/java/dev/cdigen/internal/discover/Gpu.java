package dev.cdigen.internal.discover;

import java.util.List;
import java.util.Optional;

/**
 * A device that a container can ask for: a whole GPU or a MIG instance.
 *
 * @param index such as {@code 0}, or {@code 2:1} for a MIG instance
 * @param uuid empty if it has none, or none is known
 * @param model as the driver names the card; empty if unknown
 * @param integrated whether it is a Jetson's own GPU
 * @param nodes the nodes that are its own
 * @param links links to those nodes
 * @param boardCuda for a Jetson's own GPU, if its CUDA version is known
 */
public record Gpu(
        String index,
        String uuid,
        String model,
        boolean integrated,
        List<DevNode> nodes,
        List<DriverFile> links,
        Optional<BoardCuda> boardCuda) {
    public static Gpu discrete(String index, String uuid, String model, List<DevNode> nodes, List<DriverFile> links) {
        return new Gpu(index, uuid, model, false, nodes, links, Optional.empty());
    }

    public boolean isMig() {
        return index.contains(":");
    }

    /**
     * The facts that decide whether a Jetson can use an image's compat driver. Its {@code libcuda} has no version in its
     * name.
     *
     * @param version the CUDA version of the board's driver, such as {@code 12.6}
     * @param orin whether the GPU is an Orin, for which images have a separate compat directory
     */
    public record BoardCuda(String version, boolean orin) {}
}

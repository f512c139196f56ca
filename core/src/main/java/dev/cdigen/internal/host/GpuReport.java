package dev.cdigen.internal.host;

import java.util.List;
import java.util.Locale;

/**
 * What the driver says of itself and its GPUs. It holds nothing that varies from run to run, and no serial number.
 *
 * @param driverVersion such as {@code 580.178.04}; empty if the driver is not loaded
 * @param cudaVersion the newest that the driver supports, such as {@code 13.0}; empty if unknown
 * @param gpus in the order of their indices
 */
public record GpuReport(String driverVersion, String cudaVersion, List<Card> gpus) {
    public GpuReport {
        gpus = List.copyOf(gpus);
    }

    /**
     * One physical GPU.
     *
     * @param name the model
     * @param uuid empty if unknown
     * @param bus the PCI address as {@code /sys} spells it; empty if it has none
     * @param minor the N of {@code /dev/nvidiaN}, which need not be the index; -1 if unknown
     * @param migEnabled whether it can be used only through its instances
     * @param instances its MIG devices
     */
    public record Card(String name, String uuid, String bus, int minor, boolean migEnabled, List<Instance> instances) {
        public Card {
            instances = List.copyOf(instances);
        }
    }

    /**
     * One MIG device.
     *
     * @param index its place among its GPU's, which is not its GPU instance
     * @param uuid empty if unknown
     * @param profile such as {@code 1g.24gb+gfx}; empty if unknown
     * @param gpuInstance the G of {@code giG}
     * @param computeInstance the C of {@code ciC}
     */
    public record Instance(int index, String uuid, String profile, int gpuInstance, int computeInstance) {
        /** Returns whether its profile has the attribute that lets it run graphics. */
        public boolean hasGraphics() {
            return List.of(profile.split("[+,]", -1)).contains("gfx");
        }
    }

    /** Turns any of the driver's spellings of a PCI address, such as {@code 00000000:3B:00.0}, into that of {@code /sys}. */
    public static String bus(String address) {
        return address.matches("\\p{XDigit}{4,8}:\\p{XDigit}{2}:\\p{XDigit}{2}\\.\\d")
                ? address.toLowerCase(Locale.ROOT).replaceFirst("^0+(?=\\p{XDigit}{4}:)", "")
                : "";
    }

    /** Returns {@code text} if it is a UUID. Until a GPU has been opened, {@code /proc} shows question marks. */
    public static String uuid(String text) {
        return text.matches("[A-Za-z0-9][A-Za-z0-9-]{3,80}[A-Za-z0-9]") ? text : "";
    }

    /** Returns {@code text} if it is a CUDA version, which {@code N/A} and {@code Not Found} are not. */
    public static String cudaVersion(String text) {
        return text.matches("[1-9][0-9]{0,3}\\.[0-9]{1,4}") ? text : "";
    }

    /** Returns the number in {@code text}, or -1 for {@code N/A} and anything else. */
    public static int number(String text) {
        return text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : -1;
    }
}

package dev.cdigen.internal.discover;

/** The two halves of a spec's kind. */
public record Kind(String vendor, String deviceClass) {
    public static final Kind GPU = nvidia("gpu");

    public static Kind nvidia(String deviceClass) {
        return new Kind("nvidia.com", deviceClass);
    }

    @Override
    public String toString() {
        return vendor + "/" + deviceClass;
    }
}

package dev.cdigen.internal.discover;

/**
 * A name by which programs ask the loader for one of the driver's own libraries.
 *
 * @param name a SONAME, or another name that programs are known to use
 * @param file the entry that provides it
 * @param contested whether an image may hold a leftover of that name, which must then be covered
 */
public record DriverLibrary(String name, DriverFile file, boolean contested) {
    public static final String LIBCUDA = "libcuda.so.1";
}

package dev.cdigen.internal.discover;

/**
 * A name by which programs ask the loader for one of the driver's own libraries.
 *
 * @param name a SONAME, or another name that programs are known to use
 * @param file the entry that provides it
 * @param mayBeInImage whether an image may hold a stale copy under that name, which a mount must then hide
 */
public record DriverLibrary(String name, DriverFile file, boolean mayBeInImage) {
    public static final String LIBCUDA = "libcuda.so.1";
}

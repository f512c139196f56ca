package dev.cdigen.linker;

/**
 * The file that a library's name leads to.
 *
 * @param path the path in the container that the loader opens
 * @param fromHost whether a mount brings the file in; otherwise it is the image's
 * @param source the file's own path on the host or in the image, with no link in it
 */
public record Library(String path, boolean fromHost, String source) {}

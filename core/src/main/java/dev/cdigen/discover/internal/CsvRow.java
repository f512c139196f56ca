package dev.cdigen.discover.internal;

/**
 * One row of a Tegra list.
 *
 * @param device whether its type is {@code dev}; the other three types are all read alike
 * @param path as written, perhaps a pattern
 * @param list the file that holds it
 * @param line counted from 1
 */
record CsvRow(boolean device, String path, String list, int line) {
    String location() {
        return list + ":" + line;
    }
}

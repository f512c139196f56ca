package dev.cdigen.discover.internal.tegra;

/**
 * One row of a Tegra list.
 *
 * @param type in lower case; discovery reads all but {@code dev} alike
 * @param path as written, perhaps a pattern
 * @param list the file that holds it
 * @param line counted from 1
 */
public record CsvRow(String type, String path, String list, int line) {
    boolean device() {
        return type.equals("dev");
    }

    public String location() {
        return list + ":" + line;
    }
}

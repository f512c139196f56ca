package dev.cdigen.internal.discover;

import java.util.List;
import java.util.regex.Pattern;

/** Reads which libraries a Vulkan, EGL or OpenCL manifest names. */
public final class Manifests {
    private static final Pattern LIBRARY_PATH = Pattern.compile("\"library_path\"\\s*:\\s*\"([^\"\\\\]+)\"");

    private Manifests() {}

    public static boolean isManifest(String fileName) {
        return fileName.endsWith(".json") || fileName.endsWith(".icd");
    }

    /** Returns each library as it is written: a name, or a path. */
    public static List<String> libraries(String fileName, String text) {
        return fileName.endsWith(".icd")
                ? text.lines()
                        .limit(1)
                        .map(String::strip)
                        .filter(line -> line.contains(".so"))
                        .toList()
                : LIBRARY_PATH
                        .matcher(text)
                        .results()
                        .map(match -> match.group(1))
                        .toList();
    }
}

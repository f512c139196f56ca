package dev.cdigen.testing;

import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

import java.nio.file.Files;
import java.nio.file.Path;

/** Where tests find the checkout and what lies beside it. */
public final class Project {
    public static final Path ROOT =
            Path.of(System.getProperty("cdigen.project", "..")).toAbsolutePath().normalize();

    /** Where {@code .ci/install.d} unpacks the programs that it does not install. */
    public static final Path TOOLS = ROOT.resolve(".ci/tools");

    private Project() {}

    /**
     * Returns one of other people's sample files, which are no part of the project. Without them the test is skipped,
     * or fails where {@code CI} is set, so that a green build there has run everything.
     */
    public static Path sample(String path) {
        Path samples = ROOT.resolveSibling("shared/data");
        if (!Files.isDirectory(samples)) {
            String reason = "the third-party samples are not in " + samples;
            return System.getenv("CI") == null ? abort(reason) : fail(reason);
        }
        return samples.resolve(path);
    }
}

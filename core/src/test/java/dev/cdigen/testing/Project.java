package dev.cdigen.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;

/** Where tests find the checkout and what lies beside it. */
public final class Project {
    public static final Path ROOT =
            Path.of(System.getProperty("cdigen.project", "..")).toAbsolutePath().normalize();

    /** Where {@code .ci/install.d} unpacks the programs that it does not install. */
    public static final Path TOOLS = ROOT.resolve(".ci/tools");

    private Project() {}

    /** Returns a third-party sample file. The samples are no part of the project, so a lone clone skips the test. */
    public static Path sample(String path) {
        Path samples = ROOT.resolveSibling("shared/data");
        assumeTrue(Files.isDirectory(samples), "the third-party samples are not in " + samples);
        return samples.resolve(path);
    }
}

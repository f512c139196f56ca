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

    /** Returns one of other people's sample files, which are no part of the project; skips the test without them. */
    public static Path sample(String path) {
        Path samples = ROOT.resolveSibling("shared/data");
        assumeTrue(Files.isDirectory(samples), "third-party samples are not beside this checkout");
        return samples.resolve(path);
    }
}

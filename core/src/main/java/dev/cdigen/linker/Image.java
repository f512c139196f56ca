package dev.cdigen.linker;

import java.nio.file.Path;
import java.util.Optional;

/** An unpacked container image, with the two settings that affect dynamic linking and are not among its files. */
public final class Image {
    private final Path root;
    private final Optional<String> program;
    private final String libraryPath;

    private Image(Path root, Optional<String> program, String libraryPath) {
        this.root = root;
        this.program = program;
        this.libraryPath = libraryPath;
    }

    /** Returns the image whose {@code /} is {@code root}. */
    public static Image at(Path root) {
        return new Image(root, Optional.empty(), "");
    }

    /**
     * Names the program that loads the libraries, whose loader and run path then count. The default is
     * {@code /bin/sh}, or, if that is absent or static, a program with no run path under the image's loader.
     *
     * @param path an absolute path in the image
     */
    public Image withProgram(String path) {
        return new Image(root, Optional.of(path), libraryPath);
    }

    /** Gives the image's own {@code LD_LIBRARY_PATH}. By default it has none. */
    public Image withLibraryPath(String directories) {
        return new Image(root, program, directories);
    }

    /** Returns the local directory that is the image's {@code /}. */
    public Path root() {
        return root;
    }

    /** Returns the program that was named, if any. */
    public Optional<String> program() {
        return program;
    }

    /** Returns the image's {@code LD_LIBRARY_PATH}, which is empty by default. */
    public String libraryPath() {
        return libraryPath;
    }
}

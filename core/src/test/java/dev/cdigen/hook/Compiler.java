package dev.cdigen.hook;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cdigen.testing.Exec;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** Builds real libraries that have no code and need no C library, for one kind of processor. */
final class Compiler {
    static final Path SOURCES = Project.ROOT.resolve("core/src/main/c");
    static final Path TEST_SOURCES = Project.ROOT.resolve("core/src/test/c");

    private static final String PLACEHOLDER = "x".repeat(64);

    private final Path directory;
    private final List<String> command;
    private final String template;

    Compiler(Path scratch, String... command) throws IOException {
        this.directory = Files.createTempDirectory(scratch, "compiler");
        this.command = List.of(command);
        this.template = new String(link("", List.of("-Wl,-soname," + PLACEHOLDER)), ISO_8859_1);
    }

    /** Returns the C files below a directory. */
    static List<String> filesIn(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.map(Path::toString)
                    .filter(name -> name.endsWith(".c"))
                    .sorted()
                    .toList();
        }
    }

    /** Returns the C files of a program: its own, and those that the programs share. */
    static List<String> filesOf(String program) throws IOException {
        List<String> files = new ArrayList<>();
        for (String part : List.of(program, "parse", "system")) {
            files.addAll(filesIn(SOURCES.resolve(part)));
        }
        return files;
    }

    /** Runs a program on files, and fails the test unless it succeeds. */
    static void run(List<String> files, Object... command) throws IOException {
        Exec.run(Stream.concat(Stream.of(command), files.stream()).toArray()).requireSuccess();
    }

    byte[] library(String soname) {
        String padded = soname + "\0".repeat(PLACEHOLDER.length() - soname.length());
        return template.replace(PLACEHOLDER, padded).getBytes(ISO_8859_1);
    }

    byte[] libraryThatNeeds(List<String> names) throws IOException {
        List<String> inputs = new ArrayList<>(List.of("-Wl,--no-as-needed"));
        for (String name : names) {
            inputs.add(Files.write(directory.resolve(name), library(name)).toString());
        }
        return link("", inputs);
    }

    /** Returns a library with the note that NVIDIA's forward compatible drivers have. */
    byte[] libraryWithNote(String json) throws IOException {
        return libraryWithNote(json, json.length() + 1);
    }

    byte[] libraryWithNote(String json, int claimedSize) throws IOException {
        return link("""
                .section .note.cuda.fwd_compatibility, "a", @note
                .balign 4
                .long 19, %d, 1
                .asciz "NVIDIA Corporation"
                .balign 4
                .asciz "%s"
                .balign 4
                """.formatted(claimedSize, json.replace("\"", "\\\"")), List.of());
    }

    private byte[] link(String assembly, List<String> inputs) throws IOException {
        Path output = directory.resolve("output");
        List<Object> line = new ArrayList<>(command);
        Collections.addAll(line, "-shared", "-nostdlib", "-s", "-Wl,-z,noseparate-code,-z,norelro,-z,noexecstack");
        Collections.addAll(line, "-o", output, Files.writeString(directory.resolve("source.s"), assembly));
        run(inputs, line.toArray());
        return Files.readAllBytes(output);
    }
}

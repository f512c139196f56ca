package dev.cdigen.testing;

import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.FileStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;

/** Lays out a sample host that is described by a {@code tree.tsv} and a folder of {@code files}. */
public final class Planted {
    private Planted() {}

    public static FakeHost host(Path sample) throws IOException {
        FakeHost host = FakeHost.create();
        String tree = Files.readString(sample.resolve("tree.tsv"));
        int machine = tree.contains("aarch64") ? Elf.AARCH64 : Elf.X86_64;
        for (String row : tree.lines().toList()) {
            String[] cells = row.split("\t", -1);
            String[] words = cells[2].split(" ", -1);
            switch (cells[1]) {
                case "link" -> host.link(cells[0], cells[2]);
                case "char" -> host.special(cells[0], node(words));
                case "elf" ->
                    host.elf(
                            cells[0],
                            FakeElf.library(
                                            words[0].equals("-") ? "" : words[0],
                                            Arrays.copyOfRange(words, 1, words.length))
                                    .machine(machine));
                default -> host.script(cells[0], "{}\n");
            }
        }
        Path files = sample.resolve("files");
        try (Stream<Path> all = Files.walk(files)) {
            for (Path file : all.filter(Files::isRegularFile).toList()) {
                host.file("/" + files.relativize(file), Files.readString(file));
            }
        }
        return host;
    }

    private static FileStatus node(String[] words) {
        String[] numbers = words[0].split(":", -1);
        return new FileStatus(
                FileStatus.Type.CHAR,
                Integer.parseInt(words[1], 8),
                0,
                Long.parseLong(words[2]),
                "",
                Long.parseLong(numbers[0]),
                Long.parseLong(numbers[1]));
    }
}

package dev.cdigen.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import picocli.CommandLine;

/** A step of the build: writes the files of the archive that are derived from the runnable jar. */
public final class DistFiles {
    private DistFiles() {}

    /** Takes the build directory, which holds {@code cdi.jar}, and the directory of the golden specs. */
    public static void main(String[] args) throws IOException, InterruptedException, NoSuchAlgorithmException {
        Path target = Path.of(args[0]);
        Path dist = emptied(target.resolve("dist"));
        Path lib = Files.createDirectory(dist.resolve("lib"));
        Path jar = lib.resolve("cdi.jar");
        ClassVersions.copyRaised(target.resolve("cdi.jar"), jar);
        byte[] digest = MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(jar));
        Files.writeString(lib.resolve("build-id"), HexFormat.of().formatHex(digest, 0, 8) + "\n");
        Training training = new Training(jar, emptied(target.resolve("training")));
        Files.write(lib.resolve("cdi.classlist"), training.classList(Path.of(args[1])));

        Path completions = Files.createDirectories(dist.resolve("share/bash-completion/completions"));
        Files.writeString(completions.resolve("cdi"), BashCompletion.script());
        writeManPages(Commands.build(""), Files.createDirectories(dist.resolve("share/man/man1")));
    }

    private static void writeManPages(CommandLine command, Path directory) throws IOException {
        Path file = directory.resolve(command.getCommandSpec().qualifiedName("-") + ".1.gz");
        try (OutputStream page = new GZIPOutputStream(Files.newOutputStream(file))) {
            page.write(ManPage.of(command.getCommandSpec()).getBytes(UTF_8));
        }
        for (CommandLine subcommand : command.getSubcommands().values()) {
            writeManPages(subcommand, directory);
        }
    }

    private static Path emptied(Path directory) throws IOException {
        try (Stream<Path> old = Files.walk(Files.createDirectories(directory))) {
            for (Path path : old.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
        return Files.createDirectory(directory);
    }
}

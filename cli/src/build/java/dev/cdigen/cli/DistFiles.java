package dev.cdigen.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.Locale;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import picocli.CommandLine;

/** A step of the build: writes the derived files of the archive and the packages. */
public final class DistFiles {
    private DistFiles() {}

    /**
     * Takes the build directory, which holds {@code cdi.jar}, the directory of the golden specs, the packages'
     * maintainer, and the time of the release.
     */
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
        writeGzip(emptied(target.resolve("package")).resolve("changelog.gz"), changelog(args[2], args[3]));
    }

    /** Returns the changelog that a Debian package must have, in the format of {@code deb-changelog(5)}. */
    private static String changelog(String maintainer, String time) {
        String date = DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss xx", Locale.US)
                .format(OffsetDateTime.parse(time));
        return """
                cdigen (%s) unstable; urgency=medium

                  * See docs/changelog.md in the source for the changes and upgrade steps.

                 -- %s  %s
                """.formatted(System.getProperty("cdigen.version"), maintainer, date);
    }

    private static void writeManPages(CommandLine command, Path directory) throws IOException {
        Path file = directory.resolve(command.getCommandSpec().qualifiedName("-") + ".1.gz");
        writeGzip(file, ManPage.of(command.getCommandSpec()));
        for (CommandLine subcommand : command.getSubcommands().values()) {
            writeManPages(subcommand, directory);
        }
    }

    /** Debian's policy asks for the best compression, and lintian reads that from the header's XFL byte (RFC 1952). */
    private static void writeGzip(Path file, String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes) {
            {
                def.setLevel(Deflater.BEST_COMPRESSION);
            }
        }) {
            out.write(text.getBytes(UTF_8));
        }
        byte[] gzip = bytes.toByteArray();
        gzip[8] = 2;
        Files.write(file, gzip);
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

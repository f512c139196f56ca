package dev.cdigen.finding;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.stream.Collectors;

/** The manual's page of codes, which the build packs beside this class. */
final class CodesPage {
    private static final String HEADING = "## ";

    private CodesPage() {}

    static String entry(Code code) {
        try (InputStream page = requireNonNull(CodesPage.class.getResourceAsStream("codes.md"))) {
            return new String(page.readAllBytes(), UTF_8)
                    .lines()
                    .dropWhile(line -> !line.equals(HEADING + code.id()))
                    .skip(1)
                    .takeWhile(line -> !line.startsWith(HEADING))
                    .collect(Collectors.joining("\n"))
                    .strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

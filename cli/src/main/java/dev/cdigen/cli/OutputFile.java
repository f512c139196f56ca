package dev.cdigen.cli;

import java.nio.file.Path;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads {@code --output}. A {@link Path} drops a final slash, and a file would then take a directory's place. */
final class OutputFile implements ITypeConverter<Path> {
    @Override
    public Path convert(String text) {
        if (text.endsWith("/")) {
            throw new TypeConversionException('"' + text + "\" is a directory; add the file's name");
        }
        return Path.of(text);
    }
}

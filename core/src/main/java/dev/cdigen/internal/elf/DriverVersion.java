package dev.cdigen.internal.elf;

import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;

/** The version of a discrete GPU's driver, such as {@code 580.178.04}. */
public record DriverVersion(String text) implements Comparable<DriverVersion> {
    /** Matches a desktop driver's version, and not the {@code 1.1} of a Jetson's {@code libcuda.so.1.1}. */
    private static final Pattern FORM = Pattern.compile("\\d{3,4}(?:\\.\\d{1,9}){1,3}");

    private static final String LIBCUDA = "libcuda.so.";

    public static Optional<DriverVersion> parse(String text) {
        return Optional.of(text).filter(FORM.asMatchPredicate()).map(DriverVersion::new);
    }

    /** Returns the version in the name of a {@code libcuda} file. */
    public static Optional<DriverVersion> ofLibcuda(String fileName) {
        return fileName.startsWith(LIBCUDA) ? parse(fileName.substring(LIBCUDA.length())) : Optional.empty();
    }

    public int major() {
        return numbers()[0];
    }

    @Override
    public int compareTo(DriverVersion other) {
        return Arrays.compare(numbers(), other.numbers());
    }

    private int[] numbers() {
        return Arrays.stream(text.split("\\.", -1)).mapToInt(Integer::parseInt).toArray();
    }
}

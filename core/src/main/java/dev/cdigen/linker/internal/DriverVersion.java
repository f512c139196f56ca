package dev.cdigen.linker.internal;

import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The version of a discrete GPU's driver, such as {@code 580.178.04}. */
public record DriverVersion(String text) implements Comparable<DriverVersion> {
    /** A Jetson's {@code libcuda.so.1.1} tells no version, and does not match. */
    private static final Pattern LIBCUDA = Pattern.compile("libcuda\\.so\\.(\\d{3,4}(?:\\.\\d{1,9}){1,3})");

    /** Returns the version in the name of a {@code libcuda} file. */
    public static Optional<DriverVersion> ofLibcuda(String fileName) {
        Matcher name = LIBCUDA.matcher(fileName);
        return name.matches() ? Optional.of(new DriverVersion(name.group(1))) : Optional.empty();
    }

    @Override
    public int compareTo(DriverVersion other) {
        return Arrays.compare(numbers(), other.numbers());
    }

    private int[] numbers() {
        return Arrays.stream(text.split("\\.", -1)).mapToInt(Integer::parseInt).toArray();
    }
}

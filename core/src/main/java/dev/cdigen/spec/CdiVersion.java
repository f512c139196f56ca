package dev.cdigen.spec;

import dev.cdigen.internal.collect.Lists;
import java.util.List;
import java.util.Optional;

/**
 * The released versions of the CDI specification, oldest first. The list is that of CDI 1.1.0's
 * {@code specs-go/version.go}; later releases may add more.
 */
public enum CdiVersion {
    V0_1_0,
    V0_2_0,
    V0_3_0,
    V0_4_0,
    V0_5_0,
    V0_6_0,
    V0_7_0,
    V0_8_0,
    V1_0_0,
    V1_1_0;

    /** Reads {@code 0.5.0} or, as engines do, {@code v0.5.0}; nothing if no such version was released. */
    public static Optional<CdiVersion> parse(String text) {
        String number = text.startsWith("v") ? text.substring(1) : text;
        return Lists.first(List.of(values()), version -> version.toString().equals(number));
    }

    /** Returns the version as a spec spells it, such as {@code 0.5.0}. */
    @Override
    public String toString() {
        return name().substring(1).replace('_', '.');
    }
}

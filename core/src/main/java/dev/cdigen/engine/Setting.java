package dev.cdigen.engine;

import java.util.Optional;

/**
 * A value in force, and where it comes from.
 *
 * @param value the value
 * @param location the {@code path:line} that sets it; nothing if it is the engine's own default
 * @param <T> the value's type
 */
public record Setting<T>(T value, Optional<String> location) {}

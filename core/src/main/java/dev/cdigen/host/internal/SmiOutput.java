package dev.cdigen.host.internal;

/**
 * What {@code nvidia-smi} printed.
 *
 * @param list the output of {@code -L}
 * @param xml the output of {@code -q -x}
 */
public record SmiOutput(String list, String xml) {}

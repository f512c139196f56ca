package dev.cdigen.finding;

/** How much a finding matters. */
public enum Severity {
    /** Worth knowing, and normal on a healthy host. */
    NOTE,
    /** The result is usable, but may not be what was meant. */
    WARNING,
    /** The work was refused, or the thing examined will not work. */
    ERROR
}

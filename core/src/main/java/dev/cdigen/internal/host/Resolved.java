package dev.cdigen.internal.host;

/**
 * The end of a path once every link in it has been followed.
 *
 * @param path where it is on the machine; no link lies on the way
 * @param status what is there
 */
public record Resolved(HostPath path, FileStatus status) {}

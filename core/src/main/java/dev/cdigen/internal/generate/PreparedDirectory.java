package dev.cdigen.internal.generate;

import dev.cdigen.internal.edit.DirectoryEntry;
import dev.cdigen.internal.host.HostPath;
import java.util.SortedMap;

/**
 * A directory that must be on the host before a spec can work.
 *
 * @param path where the host has it; any other content gets another path
 * @param entries what it holds, by the path from it
 */
public record PreparedDirectory(HostPath path, SortedMap<String, DirectoryEntry> entries) {}

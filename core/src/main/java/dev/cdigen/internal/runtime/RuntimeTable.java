package dev.cdigen.internal.runtime;

import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.internal.oci.Definition;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.Members;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The file from which {@link RuntimeProgram} takes each device's finished OCI edits. The same specs give the same text,
 * so a stored table is stale exactly if it differs from a fresh one.
 *
 * <p>It is a JSON object:
 *
 * <ul>
 *   <li>{@code version}: 1.
 *   <li>{@code edits}: an object for each spec and each device. Its {@code env}, {@code mounts}, {@code
 *       additionalGids}, {@code netDevices}, {@code intelRdt} and stages of hooks are as in an OCI config. Each of its
 *       {@code nodes} has {@code path} and {@code hostPath}, and perhaps {@code type}, {@code major}, {@code minor},
 *       {@code fileMode}, {@code uid}, {@code gid} and {@code access}; the runtime reads the rest from the host.
 *   <li>{@code names}: for each name, the positions of its edits. Names with no kind are those of {@code
 *       nvidia.com/gpu}, or else of the first kind that has a GPU's node. A spec with only UUIDs or only indices gets
 *       the others from {@code /proc}.
 *   <li>{@code otherGpus}: if present, the positions for any other name with no kind.
 * </ul>
 */
public final class RuntimeTable {
    public static final String FILE_NAME = "cdigen-runtime.table";

    private static final int VERSION = 1;

    private final List<Members> edits = new ArrayList<>();
    /** By a spec or a device, whose edits are written once however many names lead to them. */
    private final IdentityHashMap<Object, Integer> positions = new IdentityHashMap<>();

    private RuntimeTable() {}

    /** Returns the table for the devices that an engine would resolve in directories, given in rising priority. */
    public static String text(Machine machine, List<HostPath> specDirectories) throws IOException {
        return text(machine, Catalog.read(machine, specDirectories).devices().values());
    }

    /** Returns the table for these devices, which may be those of specs that are not written yet. */
    public static String text(Machine machine, Collection<Definition> devices) throws IOException {
        Map<String, Definition> byName = new TreeMap<>();
        devices.forEach(device -> byName.put(device.qualifiedName(), device));
        return Json.text(new RuntimeTable().document(byName, GpuNames.among(byName.values(), new Tree(machine))));
    }

    /** Returns the spec whose devices a name such as {@code all} means. */
    public static Optional<HostPath> gpuSpecFile(Catalog specs, Tree host) throws IOException {
        return GpuNames.among(specs.devices().values(), host)
                .map(gpus -> HostPath.of(gpus.file().name()));
    }

    private Members document(Map<String, Definition> devices, Optional<GpuNames> gpus) {
        Members names = new Members();
        Members table = Members.with("version", VERSION);
        devices.forEach((name, device) -> names.and(name, positionsOf(List.of(device))));
        gpus.ifPresent(found -> {
            Spec spec = found.spec();
            found.names().forEach((name, meant) -> names.and(name, positionsOf(meant)));
            names.and("none", List.of(position(spec, spec.edits())));
            found.anyOther().ifPresent(meant -> table.and("otherGpus", positionsOf(List.of(meant))));
        });
        return table.and("names", names).and("edits", edits);
    }

    /** A spec's own edits come before those of its first device. */
    private List<Integer> positionsOf(List<Definition> devices) {
        return devices.stream()
                .flatMap(each -> Stream.of(
                        position(each.spec(), each.spec().edits()),
                        position(each.device(), each.device().edits())))
                .distinct()
                .toList();
    }

    private int position(Object owner, ContainerEdits content) {
        return positions.computeIfAbsent(owner, unused -> {
            edits.add(TableEdits.of(content));
            return edits.size() - 1;
        });
    }
}

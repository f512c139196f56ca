package dev.cdigen.testing;

import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.cdigen.Cdi;
import dev.cdigen.Generated;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.host.Host;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.DeviceNode;
import dev.cdigen.spec.Mount;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.function.Executable;

/** What generating a spec came to, in the shapes that tests compare. */
public record Outcome(Spec spec, List<Finding> findings) {
    public static Outcome of(Host host) throws IOException {
        return of(host, GenerateOptions.defaults());
    }

    public static Outcome of(Host host, DiscoverOptions discovery) throws IOException {
        return of(host, GenerateOptions.defaults().withDiscovery(discovery));
    }

    public static Outcome of(Host host, GenerateOptions options) throws IOException {
        Generated result = Cdi.generate(host, options);
        return new Outcome(result.spec(), result.findings());
    }

    public static GenerateOptions hooks() {
        return GenerateOptions.defaults().withLoader(Loader.HOOKS).withHookPath("/usr/bin/nvidia-cdi-hook");
    }

    /** Returns the errors, as text, of a run that must be refused. */
    public static List<String> errors(Executable run) {
        return assertThrows(CdiException.class, run).findings().stream()
                .filter(finding -> finding.severity() == Severity.ERROR)
                .map(Finding::toString)
                .toList();
    }

    /** Returns the code and location of each error of a run that must be refused. */
    public static List<String> refusal(Executable run) {
        return brief(assertThrows(CdiException.class, run).findings().stream()
                .filter(finding -> finding.severity() == Severity.ERROR)
                .toList());
    }

    private static List<String> brief(List<Finding> findings) {
        return findings.stream()
                .map(finding -> finding.code() + " " + finding.location())
                .toList();
    }

    /** Returns the code and location of each finding. */
    public List<String> noticed() {
        return brief(findings);
    }

    /** Returns the host path for each container path. */
    public SortedMap<String, String> mounts() {
        return new TreeMap<>(
                spec.edits().mounts().stream().collect(Collectors.toMap(Mount::containerPath, Mount::hostPath)));
    }

    /** Returns the container paths that start with {@code prefix}, each with its host path. */
    public SortedMap<String, String> mountsBelow(String prefix) {
        return mounts().subMap(prefix, prefix + Character.MAX_VALUE);
    }

    /** Returns the target of each link that the top-level hooks make. */
    public SortedMap<String, String> links() {
        SortedMap<String, String> links = new TreeMap<>();
        arguments("--link")
                .forEach(link ->
                        links.put(link.substring(link.indexOf("::") + 2), link.substring(0, link.indexOf("::"))));
        return links;
    }

    /** Returns the value after each {@code flag} of the top-level hooks. */
    public List<String> arguments(String flag) {
        List<String> args = spec.edits().hooks().stream()
                .flatMap(hook -> hook.args().stream())
                .toList();
        return IntStream.range(1, args.size())
                .filter(i -> args.get(i - 1).equals(flag))
                .mapToObj(args::get)
                .toList();
    }

    public List<String> deviceNames() {
        return spec.devices().stream().map(Device::name).toList();
    }

    public ContainerEdits device(String name) {
        return spec.devices().get(deviceNames().indexOf(name)).edits();
    }

    public List<String> nodes(String device) {
        return device(device).deviceNodes().stream().map(DeviceNode::path).toList();
    }

    public List<String> sharedNodes() {
        return spec.edits().deviceNodes().stream().map(DeviceNode::path).toList();
    }
}

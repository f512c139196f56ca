package dev.cdigen.internal.containerd;

import dev.cdigen.containerd.Snippet;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.text.KeyPaths;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.tomlj.Toml;

/** Writes the wanted settings in the form that a generator of configs takes. */
public record SnippetWriter(Snippet.Format format, RuntimeRequest request) {
    /** How NixOS with a kubelet, and then a kind node, configure runc. Neither config exists yet when a snippet is printed. */
    private static final Map<List<String>, Object> SYSTEMD_RUNC = Map.of(inV2Runc(Keys.SYSTEMD_CGROUP), true);

    private static final Map<List<String>, Object> KIND_RUNC = Map.of(
            inV2Runc(Keys.TYPE),
            Keys.RUNC_SHIM,
            inV2Runc(Keys.BASE_SPEC),
            "/etc/containerd/cri-base.json",
            inV2Runc(Keys.SYSTEMD_CGROUP),
            true);

    /** The build of NVIDIA's runtime that always takes its devices from a CDI spec, and so needs no config. */
    private static final String NIX_CDI_RUNTIME =
            "\"${pkgs.nvidia-container-toolkit.tools}/bin/nvidia-container-runtime.cdi\"";

    private static final Pattern NIX_IDENTIFIER = Pattern.compile("[A-Za-z_][A-Za-z0-9_-]*");
    private static final Set<String> NIX_KEYWORDS =
            Set.of("assert", "else", "if", "in", "inherit", "let", "or", "rec", "then", "with");

    public Snippet of(ConfigTree disk, boolean configIsNamed) throws IOException {
        requireExpressible();
        if (configIsNamed && disk.text(disk.root()).isEmpty()) {
            throw new NoSuchFileException(disk.root().toString());
        }
        boolean reads = (configIsNamed || format == Snippet.Format.TOML)
                && disk.text(disk.root()).isPresent();
        ConfigTree tree = reads ? disk : disk.with(typicalConfig(disk));
        int version = tree.version();
        List<EffectiveConfig> configs = new EditVerifier(tree, tree.releases()).configs();
        TargetSettings wanted = new TargetSettings(request, tree, configs);
        List<String> plugin = Keys.plugin(Keys.criPlugin(version));
        Map<List<String>, Object> values = new LinkedHashMap<>();
        // On 2.x the key is deprecated, and CDI is on without it.
        boolean mayNeedKey = disk.release()
                .map(release -> release.isV1() && release.hasCdi())
                .orElse(true);
        if (request.wantsCdi() && (mayNeedKey || !request.addsRuntime())) {
            values.put(Keys.ENABLE_CDI, true);
        }
        values.putAll(wanted.all());
        String text = switch (format) {
            case TOML -> "version = " + version + "\n\n" + toml(plugin, values);
            case KIND ->
                "containerdConfigPatches:\n- |-\n" + toml(plugin, values).replaceAll("(?m)^(?=.)", "  ");
            case NIX -> nixModule(plugin, values);
            case K3S -> k3s(plugin, version);
        };
        return new Snippet(text, wanted.notes(tree, "give pods a RuntimeClass with that handler"));
    }

    private void requireExpressible() {
        if (request.dropIn().isPresent()
                || request.runtimeClassFile().isPresent()
                || request.enablesCri()
                || !request.devices().isEmpty()) {
            throw Code.OPTION_INVALID.refusal(
                    Option.PRINT,
                    "it touches no file",
                    "drop any of "
                            + Stream.of(
                                            Option.DROP_IN,
                                            Option.RUNTIME_CLASS_FILE,
                                            Option.ENABLE_CRI,
                                            Option.INJECT,
                                            Option.TAKE_OVER)
                                    .map(Option::mention)
                                    .collect(Collectors.joining(", ")));
        }
        if (format == Snippet.Format.KIND && request.setsDefault() && request.needsNvidiasRuntime()) {
            throw Code.CONTAINERD_EDIT_REFUSED.refusal(
                    Option.SET_AS_DEFAULT,
                    "a new kind node lacks the NVIDIA runtime's program, so with it as the default no pod would start",
                    "select it by RuntimeClass, or make it the default once the program is on the node");
        }
        if (format == Snippet.Format.K3S && request.setsDefault()) {
            throw Code.CONTAINERD_EDIT_REFUSED.refusal(
                    Option.SET_AS_DEFAULT,
                    "a template cannot set the default, and k3s does not start with one that it did not find itself",
                    "use a RuntimeClass; or put nvidia-container-runtime on its PATH, then default-runtime: nvidia in its config.yaml");
        }
        if (format == Snippet.Format.K3S && !request.addsRuntime()) {
            throw Code.UNSUPPORTED.refusal(
                    Option.CDI_ONLY,
                    "a k3s template cannot add a key to the CRI table that its base defines",
                    "use a k3s with containerd 2, where CDI is on already");
        }
    }

    private ConfigFile typicalConfig(ConfigTree disk) {
        long version = switch (format) {
            case NIX, KIND -> 2;
            case TOML -> disk.release().filter(release -> !release.isV1()).isPresent() ? 3 : 2;
            case K3S -> disk.release().filter(Release::isV1).isPresent() ? 2 : 3;
        };
        return ConfigFile.parse(disk.root(), "version = " + version + "\n")
                .set(
                        switch (format) {
                            case NIX -> SYSTEMD_RUNC;
                            case KIND -> KIND_RUNC;
                            case TOML, K3S -> Map.of();
                        });
    }

    /** k3s writes the table itself for a runtime that it finds, and a second one would stop containerd. */
    private String k3s(List<String> plugin, int version) {
        String name = request.name();
        List<String> runtime = KeyPaths.join(plugin, Keys.runtime(name));
        String header = """
                {{ template "base" . }}

                # Save as /var/lib/rancher/k3s/agent/etc/containerd/%s (for RKE2, rke2 in place of k3s).
                # k3s adds a runtime itself for nvidia-container-runtime on its PATH. This table is for when it does not.
                """.formatted(RancherConfig.templateName(version));
        // A brace in the path must not open a template action.
        String binary = Toml.tomlEscape(request.binary()).toString().replace("{", "\\u007B");
        return header + """
                {{ if not (index .ExtraRuntimes "%1$s").BinaryName }}
                [%2$s]
                runtime_type = "%3$s"

                [%2$s.options]
                BinaryName = "%4$s"
                SystemdCgroup = {{ .SystemdCgroup }}
                {{ end }}
                """.formatted(name, KeyPaths.dotted(runtime), Keys.RUNC_SHIM, binary);
    }

    private static String toml(List<String> plugin, Map<List<String>, Object> values) {
        Map<List<String>, Object> placed = new LinkedHashMap<>();
        values.forEach((key, value) -> placed.put(KeyPaths.join(plugin, key), value));
        return ConfigFile.parse(HostPath.ROOT, "").set(placed).text();
    }

    private static List<String> inV2Runc(List<String> key) {
        return KeyPaths.join(Keys.plugin(Keys.CRI_V2), Keys.runtime(Keys.RUNC, key));
    }

    /** Writes CRI settings as a NixOS module. */
    private String nixModule(List<String> plugin, Map<List<String>, Object> values) {
        StringBuilder nix = new StringBuilder("{ pkgs, ... }:\n{\n");
        nix.append("  virtualisation.containerd.settings.")
                .append(nixPath(plugin))
                .append(" = {\n");
        values.forEach((key, value) -> {
            if (key.equals(Keys.runtime(request.name(), Keys.SYSTEMD_CGROUP))) {
                nix.append("    # Must agree with runc and the kubelet.\n");
            }
            boolean packaged = key.equals(Keys.runtime(request.name(), Keys.BINARY))
                    && request.program().isEmpty()
                    && request.needsNvidiasRuntime();
            nix.append("    ")
                    .append(nixPath(key))
                    .append(" = ")
                    .append(packaged ? NIX_CDI_RUNTIME : nixValue(value))
                    .append(";\n");
        });
        return nix.append("  };\n}\n").toString();
    }

    private static String nixPath(List<String> key) {
        return Lists.join(
                ".",
                key,
                name -> NIX_IDENTIFIER.matcher(name).matches() && !NIX_KEYWORDS.contains(name) ? name : nixValue(name));
    }

    private static String nixValue(Object value) {
        if (value instanceof List<?> items) {
            return items.stream().map(item -> nixValue(item) + " ").collect(Collectors.joining("", "[ ", "]"));
        }
        if (value instanceof Boolean || value instanceof Long) {
            return value.toString();
        }
        return '"'
                + value.toString()
                        .replaceAll("[\\\\\"$]", "\\\\$0")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r")
                + '"';
    }
}

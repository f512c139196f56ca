package dev.cdigen.internal.containerd;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes CRI settings as a NixOS module. */
final class NixModule {
    /** The build of NVIDIA's runtime that always takes its devices from a CDI spec, and so needs no config. */
    private static final String CDI_RUNTIME =
            "\"${pkgs.nvidia-container-toolkit.tools}/bin/nvidia-container-runtime.cdi\"";

    private static final Pattern IDENTIFIER = Pattern.compile("[A-Za-z_][A-Za-z0-9_-]*");
    private static final Set<String> KEYWORDS =
            Set.of("assert", "else", "if", "in", "inherit", "let", "or", "rec", "then", "with");

    private NixModule() {}

    static String of(List<String> plugin, Map<List<String>, Object> values, RuntimeRequest request) {
        StringBuilder nix = new StringBuilder("{ pkgs, ... }:\n{\n");
        nix.append("  virtualisation.containerd.settings.").append(path(plugin)).append(" = {\n");
        values.forEach((key, value) -> {
            if (key.equals(Keys.runtime(request.name(), Keys.SYSTEMD_CGROUP))) {
                nix.append("    # Must agree with runc and the kubelet.\n");
            }
            boolean packaged = key.equals(Keys.runtime(request.name(), Keys.BINARY))
                    && request.program().isEmpty()
                    && request.needsNvidiasRuntime();
            nix.append("    ")
                    .append(path(key))
                    .append(" = ")
                    .append(packaged ? CDI_RUNTIME : value(value))
                    .append(";\n");
        });
        return nix.append("  };\n}\n").toString();
    }

    private static String path(List<String> key) {
        return key.stream()
                .map(name -> IDENTIFIER.matcher(name).matches() && !KEYWORDS.contains(name) ? name : value(name))
                .collect(Collectors.joining("."));
    }

    private static String value(Object value) {
        if (value instanceof List<?> items) {
            return items.stream().map(item -> value(item) + " ").collect(Collectors.joining("", "[ ", "]"));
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

package dev.cdigen.internal.containerd;

import dev.cdigen.internal.text.KeyPaths;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The names in containerd's config. A path of keys starts inside the CRI plugin's table unless it says otherwise. In
 * containerd 2.3.4 they are defined in {@code cmd/containerd/server/config/config.go} (the top of the file), {@code
 * internal/cri/config/config.go} (CRI) and {@code api/types/runc/options/oci.proto} (a runtime's options).
 */
public final class Keys {
    public static final int NEWEST_VERSION = 4;

    public static final String CRI_V1 = "cri";
    public static final String CRI_V2 = "io.containerd.grpc.v1.cri";
    public static final String CRI_V3 = "io.containerd.cri.v1.runtime";
    public static final List<String> CRI_TABLES = List.of(CRI_V1, CRI_V2, CRI_V3);

    /** Disabling any of these turns CRI off. */
    public static final List<String> CRI_PLUGINS = List.of(CRI_V1, CRI_V2, CRI_V3, "io.containerd.cri.v1.images");

    // At the top of the file.
    public static final List<String> VERSION = List.of("version");
    public static final List<String> IMPORTS = List.of("imports");
    public static final List<String> DISABLED_PLUGINS = List.of("disabled_plugins");
    public static final List<String> REQUIRED_PLUGINS = List.of("required_plugins");
    public static final List<String> PLUGINS = List.of("plugins");

    public static final List<String> ENABLE_CDI = List.of("enable_cdi");
    public static final List<String> ENABLE_SELINUX = List.of("enable_selinux");
    public static final List<String> CDI_SPEC_DIRS = List.of("cdi_spec_dirs");
    public static final List<String> DEFAULT_NAME = List.of("containerd", "default_runtime_name");
    public static final List<String> RUNTIMES = List.of("containerd", "runtimes");

    // Read by 1.x alone.
    public static final List<String> LEGACY_DEFAULT = List.of("containerd", "default_runtime");
    public static final List<String> LEGACY_SYSTEMD_CGROUP = List.of("systemd_cgroup");
    public static final List<String> LEGACY_NO_PIVOT = List.of("containerd", "no_pivot");

    // Inside a runtime's table.
    public static final List<String> TYPE = List.of("runtime_type");
    public static final List<String> BASE_SPEC = List.of("base_runtime_spec");
    public static final List<String> BINARY = List.of("options", "BinaryName");
    public static final List<String> SYSTEMD_CGROUP = List.of("options", "SystemdCgroup");

    /**
     * What a runtime takes over from the default one: all that the runc shim reads, but for its type and binary. A fixed
     * list, so that nothing secret is ever copied from one file to another.
     */
    public static final List<List<String>> INHERITED = Stream.of(
                    "base_runtime_spec",
                    "cgroup_writable",
                    "cni_conf_dir",
                    "cni_max_conf_num",
                    "container_annotations",
                    "disable_pause_image_pull",
                    "io_type",
                    "pod_annotations",
                    "privileged_without_host_devices",
                    "privileged_without_host_devices_all_devices_allowed",
                    "runtime_path",
                    "sandbox_mode",
                    "sandboxer",
                    "snapshotter",
                    "options.CriuImagePath",
                    "options.CriuPath",
                    "options.CriuWorkPath",
                    "options.IoGid",
                    "options.IoUid",
                    "options.NoNewKeyring",
                    "options.NoPivotRoot",
                    "options.Root",
                    "options.ShimCgroup",
                    "options.SystemdCgroup")
            .map(dotted -> List.of(dotted.split("\\.", -1)))
            .toList();

    public static final String NVIDIA = "nvidia";
    public static final String RUNC = "runc";
    public static final String RUNC_SHIM = "io.containerd.runc.v2";
    public static final String LEGACY_SHIM = "io.containerd.runtime.v1.linux";

    private static final List<String> FIELDS = Stream.concat(
                    INHERITED.stream(),
                    Stream.of(ENABLE_CDI, CDI_SPEC_DIRS, DEFAULT_NAME, RUNTIMES, LEGACY_DEFAULT, TYPE, BINARY))
            .flatMap(List::stream)
            .distinct()
            .toList();

    private Keys() {}

    /** Returns the id of the plugin that holds the runtime settings in a config of this version. */
    public static String criPlugin(int version) {
        return CRI_TABLES.get(Math.min(version, CRI_TABLES.size()) - 1);
    }

    /** Returns the path of a plugin's table, from the top of the file. */
    public static List<String> plugin(String id) {
        return KeyPaths.join(PLUGINS, List.of(id));
    }

    public static List<String> runtime(String name) {
        return KeyPaths.join(RUNTIMES, List.of(name));
    }

    public static List<String> runtime(String name, List<String> key) {
        return KeyPaths.join(runtime(name), key);
    }

    /** Returns the documented spelling of a key, as far as {@code release} takes it for that. */
    public static List<String> canonical(List<String> key, Release release) {
        List<String> result = new ArrayList<>();
        for (String name : key) {
            result.add(result.equals(RUNTIMES) ? name : field(name, release));
        }
        return List.copyOf(result);
    }

    /** 2.x ignores case in a field's name; 1.x tries four spellings. */
    private static String field(String written, Release release) {
        for (String field : FIELDS) {
            if (field.equalsIgnoreCase(written)
                    && (!release.isV1()
                            || written.equals(field.toLowerCase(Locale.ROOT))
                            || written.equals(field.toUpperCase(Locale.ROOT))
                            || written.equals(Character.toLowerCase(field.charAt(0)) + field.substring(1)))) {
                return field;
            }
        }
        return written;
    }
}

package dev.cdigen.finding;

import dev.cdigen.internal.finding.Mentions;

/**
 * An option that a finding can name. Its text is the Java method that sets it, until a front end gives it {@linkplain
 * Finding#spelled another spelling}. Later releases may add more.
 */
public enum Option {
    ALL_DEVICE("GenerateOptions.withAllDevice", "--no-all-device"),
    BUNDLE_SPEC("BundleOptions.withSpec", "--spec"),
    CAPABILITIES("DiscoverOptions.withCapabilities", "--capabilities"),
    CDI("RuntimeOptions.withCdi", "--cdi.enabled"),
    CDI_ONLY("RuntimeOptions.withCdiOnly", "--cdi-only"),
    COMPAT32("DiscoverOptions.withCompat32", "--compat32"),
    CONFIG("Containerd.withConfig", "--config"),
    CONFIG_SEARCH_PATHS("DiscoverOptions.withConfigSearchPaths", "--config-search-path"),
    CONTAINERD_RELEASE("Containerd.withRelease", "--containerd-version"),
    CSV_FILES("DiscoverOptions.withCsvFiles", "--csv.file"),
    CSV_IGNORE_PATTERNS("DiscoverOptions.withCsvIgnorePatterns", "--csv.ignore-pattern"),
    DEVICE_CLASS("GenerateOptions.withDeviceClass", "--class"),
    DEVICE_IDS("DiscoverOptions.withDeviceIds", "--device-id"),
    DEV_ROOT("DiscoverOptions.withDevRoot", "--dev-root"),
    DOCTOR_CONFIG("Doctor.withContainerdConfig", "--config"),
    DOCTOR_SPEC("Doctor.withSpec", "--spec"),
    DRIVER_ROOT("DiscoverOptions.withDriverRoot", "--driver-root"),
    DROP_IN("RuntimeOptions.withDropIn", "--drop-in-config"),
    ENABLE_CRI("RuntimeOptions.withEnableCri", "--enable-cri"),
    ENGINE("Doctor.withEngine", "--engine"),
    ENGINE_CONFIG("ContainerEngine.withConfig", "--config"),
    ENGINE_NAME("Cdi.engine", "--runtime"),
    ENGINE_SPEC_DIRECTORY("ContainerEngine.withSpecDirectory", "--spec-dir"),
    ENV("GenerateOptions.withEnv", "--env"),
    EXCLUDES("DiscoverOptions.withExcludes", "--exclude"),
    EXPECTED_GPUS("SetupOptions.withExpectedGpus", "--expect-gpus"),
    HOOK_PATH("GenerateOptions.withHookPath", "--nvidia-cdi-hook-path"),
    IMAGE("Doctor.withImage", "--image-root"),
    IMAGE_PROGRAM("Image.withProgram", "--image-program"),
    INJECT("RuntimeOptions.withInjectedDevices", "--inject"),
    KUBERNETES("SetupOptions.withKubernetes", "--kubernetes"),
    LDCONFIG_PATH("GenerateOptions.withLdconfigPath", "--ldconfig-path"),
    LIBRARY_SEARCH_PATHS("DiscoverOptions.withLibrarySearchPaths", "--library-search-path"),
    LOADER("GenerateOptions.withLoader", "--loader"),
    MAX_VERSION("GenerateOptions.withMaxVersion", "--cdi-version"),
    MODE("DiscoverOptions.withMode", "--mode"),
    MOUNTS("DiscoverOptions.withMounts", "--mount"),
    NAMESPACE("DevicePlugin.withNamespace", "--namespace"),
    NAMING("GenerateOptions.withNaming", "--device-name-strategy"),
    NODE_SELECTOR("DevicePlugin.withNodeSelector", "--node-selector"),
    NVIDIA_SMI("Host.withNvidiaSmi", "--nvidia-smi"),
    OPTIONAL_MOUNT("ExtraMount.optional", "--optional-mount"),
    OUTPUT("Generated.planWrite", "--output"),
    PATH_MAP("DiscoverOptions.withPathMap", "--map-path"),
    PLAIN_RUNC("RuntimeOptions.withPlainRunc", "--plain-runc"),
    PLUGIN_IMAGE("DevicePlugin.withImage", "--image"),
    PLUGIN_NAME("DevicePlugin.withName", "--name"),
    PREPARED_DIRECTORY("GenerateOptions.withPreparedDirectory", "--prepared-dir"),
    PRINT("Containerd.print", "--print"),
    RESET("SetupOptions.withReset", "--reset"),
    ROOT("Host.under", "--root"),
    RUN("Doctor.prove", "--run"),
    RUNTIME_CLASS_FILE("RuntimeOptions.withRuntimeClassFile", "--runtime-class"),
    RUNTIME_NAME("RuntimeOptions.withRuntimeName", "--nvidia-runtime-name"),
    RUNTIME_PATH("RuntimeOptions.withRuntimePath", "--nvidia-runtime-path"),
    SETUP_ENGINES("SetupOptions.withEngines", "--engine"),
    SETUP_TAKE_OVER("SetupOptions.withTakeOver", "--take-over"),
    SET_AS_DEFAULT("RuntimeOptions.withSetAsDefault", "--set-as-default"),
    SKIPPED_ENGINES("SetupOptions.withSkippedEngines", "--skip-engine"),
    SNAPSHOT("Host.snapshot", "--snapshot"),
    SPEC_DIRECTORIES("Doctor.withSpecDirectories", "--spec-dir"),
    TAKE_OVER("ContainerEngine.withTakeOver", "--take-over"),
    TOOLKIT("BundleOptions.withToolkit", "--toolkit"),
    TRUST_PODS("SetupOptions.withTrustPods", "--trust-pods"),
    UNDO("Setup.planUndo", "--undo"),
    VENDOR("GenerateOptions.withVendor", "--vendor"),
    WAIT_TIMEOUT("DiscoverOptions.withPatience", "--wait");

    private final String method;
    private final String flag;

    Option(String method, String flag) {
        this.method = method;
        this.flag = flag;
    }

    /** Returns the flag of {@code cdi} that sets this option. */
    public String flag() {
        return flag;
    }

    /** Returns a mention of this option, for the text of a new finding. Only a mention is ever respelt. */
    public String mention() {
        return Mentions.of(this);
    }

    /** Returns a {@link #mention} with a value: an enum constant, a boolean, or anything else's text. */
    public String with(Object value) {
        return Mentions.of(this, value);
    }

    /** Returns the Java method that sets this option, as in {@code GenerateOptions.withLoader}. */
    @Override
    public String toString() {
        return method;
    }
}

package dev.cdigen.finding;

/**
 * An option that a finding can name. Its text is the Java method that sets it, until a front end gives it {@linkplain
 * Finding#spelled another spelling}. Later releases may add more.
 */
public enum Option {
    ALL_DEVICE("GenerateOptions.withAllDevice"),
    BUNDLE_SPEC("BundleOptions.withSpec"),
    CAPABILITIES("DiscoverOptions.withCapabilities"),
    CDI("RuntimeOptions.withCdi"),
    CDI_ONLY("RuntimeOptions.withCdiOnly"),
    COMPAT32("DiscoverOptions.withCompat32"),
    CONFIG("Containerd.withConfig"),
    CONFIG_SEARCH_PATHS("DiscoverOptions.withConfigSearchPaths"),
    CONTAINERD_RELEASE("Containerd.withRelease"),
    CSV_FILES("DiscoverOptions.withCsvFiles"),
    CSV_IGNORE_PATTERNS("DiscoverOptions.withCsvIgnorePatterns"),
    DEVICE_CLASS("GenerateOptions.withDeviceClass"),
    DEVICE_IDS("DiscoverOptions.withDeviceIds"),
    DEV_ROOT("DiscoverOptions.withDevRoot"),
    DOCTOR_CONFIG("Doctor.withContainerdConfig"),
    DOCTOR_SPEC("Doctor.withSpec"),
    DRIVER_ROOT("DiscoverOptions.withDriverRoot"),
    DROP_IN("RuntimeOptions.withDropIn"),
    ENABLE_CRI("RuntimeOptions.withEnableCri"),
    ENGINE("Doctor.withEngine"),
    ENGINE_CONFIG("ContainerEngine.withConfig"),
    ENGINE_NAME("ContainerEngine.named"),
    ENGINE_SPEC_DIRECTORY("ContainerEngine.withSpecDirectory"),
    ENV("GenerateOptions.withEnv"),
    EXCLUDES("DiscoverOptions.withExcludes"),
    EXPECTED_GPUS("SetupOptions.withExpectedGpus"),
    HOOK_PATH("GenerateOptions.withHookPath"),
    IMAGE("Doctor.withImage"),
    IMAGE_PROGRAM("Image.withProgram"),
    INJECT("RuntimeOptions.withInjectedDevices"),
    KUBERNETES("SetupOptions.withKubernetes"),
    LDCONFIG_PATH("GenerateOptions.withLdconfigPath"),
    LIBRARY_SEARCH_PATHS("DiscoverOptions.withLibrarySearchPaths"),
    LOADER("GenerateOptions.withLoader"),
    MAX_VERSION("GenerateOptions.withMaxVersion"),
    MODE("DiscoverOptions.withMode"),
    MOUNTS("DiscoverOptions.withMounts"),
    NAMESPACE("DevicePlugin.withNamespace"),
    NAMING("GenerateOptions.withNaming"),
    NODE_SELECTOR("DevicePlugin.withNodeSelector"),
    NVIDIA_SMI("Host.withNvidiaSmi"),
    OPTIONAL_MOUNT("ExtraMount.optional"),
    OUTPUT("Generated.planWrite"),
    PATH_MAP("DiscoverOptions.withPathMap"),
    PATIENCE("DiscoverOptions.withPatience"),
    PLAIN_RUNC("RuntimeOptions.withPlainRunc"),
    PLUGIN_IMAGE("DevicePlugin.withImage"),
    PLUGIN_NAME("DevicePlugin.withName"),
    PREPARED_DIRECTORY("GenerateOptions.withPreparedDirectory"),
    PRINT("Containerd.print"),
    RESET("SetupOptions.withReset"),
    ROOT("Host.under"),
    RUNTIME_CLASS_FILE("RuntimeOptions.withRuntimeClassFile"),
    RUNTIME_NAME("RuntimeOptions.withRuntimeName"),
    RUNTIME_PATH("RuntimeOptions.withRuntimePath"),
    SETUP_ENGINES("SetupOptions.withEngines"),
    SETUP_TAKE_OVER("SetupOptions.withTakeOver"),
    SET_AS_DEFAULT("RuntimeOptions.withSetAsDefault"),
    SKIPPED_ENGINES("SetupOptions.withSkippedEngines"),
    SNAPSHOT("Host.snapshot"),
    SPEC_DIRECTORIES("Doctor.withSpecDirectories"),
    TAKE_OVER("ContainerEngine.withTakeOver"),
    TOOLKIT("BundleOptions.withToolkit"),
    UNDO("Setup.planUndo"),
    VENDOR("GenerateOptions.withVendor");

    private final String method;

    Option(String method) {
        this.method = method;
    }

    /** Returns how a finding names this option with a value: an enum constant, a boolean, or anything else's text. */
    public String with(Object value) {
        return Notation.of(this, value);
    }

    /** Returns how a finding names this option, as in {@code GenerateOptions.withLoader}. */
    @Override
    public String toString() {
        return method;
    }
}

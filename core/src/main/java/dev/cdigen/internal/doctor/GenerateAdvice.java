package dev.cdigen.internal.doctor;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.Mode;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.generate.DeviceNaming;
import dev.cdigen.generate.Loader;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.discover.Gpu;
import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.discover.NodeDevice;
import dev.cdigen.internal.discover.Sources;
import dev.cdigen.internal.edit.HostFiles;
import dev.cdigen.internal.elf.MergeHook;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Mentions;
import dev.cdigen.internal.generate.PreparedStore;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.ldso.NvidiaHookCall;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionAccess;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.Hook;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Writes the fix that generates a spec, with the options that the doctor read the host with. */
record GenerateAdvice(Machine host, DiscoverOptions options) {
    private static final String ANEW = "write the spec again";

    /** Returns the fix for a spec, which never offers a GPU that the spec kept from containers. */
    String replacing(ExaminedSpec spec, DriverState driver, List<String> more) {
        if (driver.hasLostGpuOf(spec)) {
            return "once every GPU is back, " + ANEW;
        }
        if (!spec.isMainGpuSpec()) {
            return Sources.extraOfKind(spec.content().kind())
                    .map(mode -> replacingExtra(spec, mode, driver, more))
                    .orElse(ANEW + " with the tool that made it");
        }
        boolean offersNone = spec.devices().stream().map(Device::name).allMatch(NodeDevice.NONE.name()::equals);
        List<String> kept = offersNone ? List.of(NodeDevice.NONE.name()) : options.deviceIds();
        if (kept.isEmpty()) {
            List<Gpu> all = driver.inventory().map(Inventory::gpus).orElse(List.of());
            List<Gpu> offered = Lists.filter(all, spec::offers);
            boolean hasChoice = all.size() > 1 || driver.bus().all().size() > 1;
            if (hasChoice && offered.isEmpty()) {
                return ANEW + ", choosing its GPUs with " + Option.DEVICE_IDS.mention();
            }
            kept = offered.size() == all.size() ? List.of() : Lists.map(offered, Gpu::index);
        }
        DiscoverOptions same = options.withDeviceIds(kept).withCompat32(options.compat32() || has32BitLibraries(spec));
        List<String> shape = Stream.concat(namingOf(spec), more.stream()).toList();
        return new GenerateAdvice(host, same).rewriting(spec, driver, shape);
    }

    private String replacingExtra(ExaminedSpec spec, Mode mode, DriverState driver, List<String> more) {
        if (mode == Mode.IMEX) {
            return ANEW + " with " + Option.MODE.with(mode) + ", choosing its channels with "
                    + Option.DEVICE_IDS.mention();
        }
        return new GenerateAdvice(host, Sources.extra(mode, options)).rewriting(spec, driver, more);
    }

    private String rewriting(ExaminedSpec spec, DriverState driver, List<String> more) {
        boolean changesLoader =
                more.stream().anyMatch(option -> Mentions.options(option).contains(Option.LOADER));
        List<String> all = new ArrayList<>(changesLoader ? List.of() : loaderOf(spec, driver));
        all.addAll(more);
        String file = spec.file().name();
        return ANEW + ", adding any earlier options"
                + Advice.asRoot(spec.directory().isEmpty() ? job(file, all) : writing(HostPath.of(file), all));
    }

    /** Returns the options for a loader that the spec shows, since with another some images would lose the driver. */
    private static List<String> loaderOf(ExaminedSpec spec, DriverState driver) {
        List<String> given = new ArrayList<>();
        for (Hook hook : spec.all(ContainerEdits::hooks)) {
            NvidiaHookCall call = new NvidiaHookCall(hook);
            if (MergeHook.isCalledBy(hook)) {
                given.add(Option.LOADER.with(Loader.MERGE));
                PreparedStore.unusualStoreOf(hook.path())
                        .map(Option.PREPARED_DIRECTORY::with)
                        .ifPresent(given::add);
                return given;
            }
            if (call.updatesCache()) {
                given.add(Option.LOADER.with(Loader.HOOKS));
                Optional<String> found =
                        driver.inventory().flatMap(Inventory::hookProgram).map(HostPath::toString);
                if (!found.equals(Optional.of(hook.path()))) {
                    given.add(Option.HOOK_PATH.with(hook.path()));
                }
                call.ldconfig().map(Option.LDCONFIG_PATH::with).ifPresent(given::add);
                return given;
            }
        }
        return spec.all(ContainerEdits::env).stream().anyMatch(entry -> entry.startsWith("LD_LIBRARY_PATH="))
                ? List.of(Option.LOADER.with(Loader.ENV))
                : List.of();
    }

    /**
     * Returns the options for names other than the usual ones. Containers ask for those names, and an old engine drops
     * a spec with the usual ones.
     */
    private static Stream<String> namingOf(ExaminedSpec spec) {
        List<DeviceNaming> ways = Stream.of(DeviceNaming.values())
                .filter(way -> spec.content().devices().stream()
                        .anyMatch(device -> device.name().matches(formOf(way))))
                .toList();
        boolean usual = ways.contains(DeviceNaming.INDEX) && !ways.contains(DeviceNaming.TYPE_INDEX);
        return usual ? Stream.empty() : ways.stream().map(Option.NAMING::with);
    }

    private static String formOf(DeviceNaming way) {
        return switch (way) {
            case INDEX -> "[\\d:]+";
            case TYPE_INDEX -> "(?:gpu|mig)[\\d:]+";
            case UUID -> "(?:GPU|MIG)-.+";
        };
    }

    private static boolean has32BitLibraries(ExaminedSpec spec) {
        return spec.binds().stream()
                .anyMatch(mount -> mount.containerPath().startsWith(Inventory.DIRECTORY_32.toString()));
    }

    /** Returns the job that writes a file of the host. */
    String writing(HostPath file, List<String> more) {
        return job(HostFiles.asOutput(host, file), more);
    }

    private String job(String output, List<String> more) {
        List<String> given = new ArrayList<>(OptionAccess.valuesOf(options)
                .only(key -> !key.equals(Key.WAIT_TIMEOUT) && !key.equals(Key.GPU_ORDER))
                .mentions());
        given.add(Option.OUTPUT.with(output));
        given.addAll(more);
        return Job.GENERATE.with(given.toArray());
    }
}

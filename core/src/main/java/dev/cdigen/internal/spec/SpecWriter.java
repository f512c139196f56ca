package dev.cdigen.internal.spec;

import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.Yaml;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.DeviceNode;
import dev.cdigen.spec.Hook;
import dev.cdigen.spec.IntelRdt;
import dev.cdigen.spec.Mount;
import dev.cdigen.spec.NetDevice;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.SpecFormat;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import tools.jackson.core.JsonGenerator;

/** Writes a spec's fields in the specification's order, leaving out those that are empty. */
public final class SpecWriter {
    private final JsonGenerator out;
    private final SpecFormat format;
    private final Map<List<String>, String> optionLines = new HashMap<>();

    private SpecWriter(JsonGenerator out, SpecFormat format) {
        this.out = out;
        this.format = format;
    }

    public static String write(Spec spec, SpecFormat format) {
        Consumer<JsonGenerator> content = out -> new SpecWriter(out, format).spec(spec);
        return format == SpecFormat.JSON ? Json.write(content) : Yaml.write(content);
    }

    private void spec(Spec spec) {
        out.writeStartObject();
        out.writeStringProperty("cdiVersion", spec.version().toString());
        out.writeStringProperty("kind", spec.kind());
        annotations(spec.annotations());
        objects("devices", spec.devices(), this::device);
        edits(spec.edits());
        out.writeEndObject();
    }

    private void device(Device device) {
        out.writeStringProperty("name", device.name());
        annotations(device.annotations());
        edits(device.edits());
    }

    private void annotations(Map<String, String> annotations) {
        if (!annotations.isEmpty()) {
            out.writeObjectPropertyStart("annotations");
            annotations.forEach(out::writeStringProperty);
            out.writeEndObject();
        }
    }

    private void edits(ContainerEdits edits) {
        if (edits.isEmpty()) {
            return;
        }
        out.writeObjectPropertyStart("containerEdits");
        strings("env", edits.env());
        objects("deviceNodes", edits.deviceNodes(), this::deviceNode);
        objects("netDevices", edits.netDevices(), this::netDevice);
        objects("hooks", edits.hooks(), this::hook);
        objects("mounts", edits.mounts(), this::mount);
        edits.intelRdt().ifPresent(this::intelRdt);
        if (!edits.additionalGids().isEmpty()) {
            out.writeArrayPropertyStart("additionalGids");
            for (long gid : edits.additionalGids()) {
                out.writeNumber(gid);
            }
            out.writeEndArray();
        }
        out.writeEndObject();
    }

    private void deviceNode(DeviceNode node) {
        out.writeStringProperty("path", node.path());
        string("hostPath", node.hostPath());
        string("type", node.type());
        if (node.major() != 0 || node.minor() != 0) {
            out.writeNumberProperty("major", node.major());
            out.writeNumberProperty("minor", node.minor());
        }
        number("fileMode", node.fileMode());
        string("permissions", node.permissions());
        number("uid", node.uid());
        number("gid", node.gid());
    }

    private void netDevice(NetDevice device) {
        out.writeStringProperty("hostInterfaceName", device.hostInterfaceName());
        out.writeStringProperty("name", device.name());
    }

    private void hook(Hook hook) {
        out.writeStringProperty("hookName", hook.hookName());
        out.writeStringProperty("path", hook.path());
        strings("args", hook.args());
        strings("env", hook.env());
        number("timeout", hook.timeout());
    }

    private void mount(Mount mount) {
        out.writeStringProperty("hostPath", mount.hostPath());
        out.writeStringProperty("containerPath", mount.containerPath());
        if (format == SpecFormat.JSON && !mount.options().isEmpty()) {
            // Hundreds of mounts share a few sets of options, which on one line halve the file.
            out.writeName("options").writeRawValue(optionLines.computeIfAbsent(mount.options(), Json::onOneLine));
        } else {
            strings("options", mount.options());
        }
        string("type", mount.type());
    }

    private void intelRdt(IntelRdt rdt) {
        out.writeObjectPropertyStart("intelRdt");
        string("closID", rdt.closId());
        string("l3CacheSchema", rdt.l3CacheSchema());
        string("memBwSchema", rdt.memBwSchema());
        rdt.schemata().ifPresent(lines -> Json.writeStrings(out, "schemata", lines));
        if (rdt.enableMonitoring()) {
            out.writeBooleanProperty("enableMonitoring", true);
        }
        out.writeEndObject();
    }

    private <T> void objects(String name, List<T> items, Consumer<T> fields) {
        if (!items.isEmpty()) {
            out.writeArrayPropertyStart(name);
            for (T item : items) {
                out.writeStartObject();
                fields.accept(item);
                out.writeEndObject();
            }
            out.writeEndArray();
        }
    }

    private void strings(String name, List<String> items) {
        if (!items.isEmpty()) {
            Json.writeStrings(out, name, items);
        }
    }

    private void string(String name, Optional<String> value) {
        if (value.isPresent()) {
            out.writeStringProperty(name, value.get());
        }
    }

    private void number(String name, OptionalLong value) {
        if (value.isPresent()) {
            out.writeNumberProperty(name, value.getAsLong());
        }
    }
}

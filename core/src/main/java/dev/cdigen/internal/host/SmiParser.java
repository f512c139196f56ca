package dev.cdigen.internal.host;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.MissingResourceException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** Joins {@code nvidia-smi -q -x}, which has minors and instance IDs, with {@code -L}, which has the MIG UUIDs and profiles. */
public final class SmiParser {
    private static final Pattern GPU_LINE = Pattern.compile("GPU \\d+:.*\\(UUID: ([^)]*)\\)");
    private static final Pattern MIG_LINE = Pattern.compile("MIG (\\S+)\\s+Device\\s+(\\d+): \\(UUID: ([^)]*)\\)");
    private static final String LOG = "/nvidia_smi_log";
    private static final String GPU = LOG + "/gpu";
    private static final String MIG = GPU + "/mig_devices/mig_device";
    private static final int MAX_PATH = 1024;

    /** What only {@code -L} says of a MIG device. */
    private record Listed(String uuid, String profile) {}

    private final Map<String, Listed> listed;
    private final Map<String, String> values = new HashMap<>();
    private final List<GpuDetails> gpus = new ArrayList<>();
    private final List<Map<String, String>> instances = new ArrayList<>();

    private SmiParser(Map<String, Listed> listed) {
        this.listed = listed;
    }

    public static GpuReport parse(String list, String xml) {
        return parseInDetail(list, xml).summary();
    }

    static DetailedReport parseInDetail(String list, String xml) {
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        // The output names a DTD that is not supplied.
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
        try {
            return new SmiParser(listed(list))
                    .read(factory.createXMLStreamReader(new StringReader(withoutWarnings(xml))));
        } catch (XMLStreamException e) {
            throw unreadable(
                    e.getLocation() == null ? 1 : e.getLocation().getLineNumber(), "the output is not well-formed XML");
        } catch (MissingResourceException e) {
            // The JDK's parser lacks the text of its own message for a bad character in a DOCTYPE.
            throw unreadable(1, "the output is not well-formed XML");
        }
    }

    /** Warnings, as of a corrupted infoROM, that nvidia-smi prints inside its XML. They are blanked, to keep line numbers. */
    private static String withoutWarnings(String xml) {
        return xml.replaceAll("(?m)^WARNING: .*", "").stripLeading();
    }

    /** Returns each MIG device under the key {@code GPU-UUID/index}. */
    private static Map<String, Listed> listed(String list) {
        Map<String, Listed> devices = new HashMap<>();
        String gpu = "";
        for (String line : list.lines().map(String::strip).toList()) {
            Matcher gpuLine = GPU_LINE.matcher(line);
            Matcher migLine = MIG_LINE.matcher(line);
            if (gpuLine.matches()) {
                gpu = gpuLine.group(1);
            } else if (migLine.matches()) {
                devices.put(
                        gpu + "/" + migLine.group(2), new Listed(GpuReport.uuid(migLine.group(3)), migLine.group(1)));
            }
        }
        return devices;
    }

    private DetailedReport read(XMLStreamReader reader) throws XMLStreamException {
        String path = "";
        StringBuilder text = new StringBuilder();
        while (reader.hasNext()) {
            int event = reader.next();
            if (event == XMLStreamConstants.START_ELEMENT) {
                path += "/" + reader.getLocalName();
                text.setLength(0);
                if (path.length() > MAX_PATH) {
                    throw unreadable(reader.getLocation().getLineNumber(), "the output is nested too deeply");
                }
            } else if (event == XMLStreamConstants.CHARACTERS) {
                text.append(reader.getText());
            } else if (event == XMLStreamConstants.END_ELEMENT) {
                end(path, text.toString().strip());
                path = path.substring(0, path.lastIndexOf('/'));
            }
        }
        String version = version("kmd_version", "driver_version");
        if (version.isEmpty()) {
            throw unreadable(1, "the output has no driver_version");
        }
        return new DetailedReport(
                version, GpuReport.cudaVersion(version("cuda_umd_version", "cuda_version")), List.copyOf(gpus));
    }

    /** Driver 610 deprecates the older elements, and may say so after the number. */
    private String version(String element, String older) {
        return values.getOrDefault(LOG + "/" + element, values.getOrDefault(LOG + "/" + older, ""))
                .split("\\s", -1)[0];
    }

    private void end(String path, String text) {
        if (path.equals(MIG)) {
            instances.add(take(MIG));
        } else if (path.equals(GPU)) {
            gpus.add(details(take(GPU)));
            instances.clear();
        } else {
            values.put(path, text);
        }
    }

    /** Removes and returns the values below an element, keyed by the rest of their paths. */
    private Map<String, String> take(String element) {
        Map<String, String> taken = new HashMap<>();
        for (String path : List.copyOf(values.keySet())) {
            if (path.startsWith(element + "/")) {
                taken.put(path.substring(element.length() + 1), values.remove(path));
            }
        }
        return taken;
    }

    private GpuDetails details(Map<String, String> gpu) {
        for (Map<String, String> mig : instances) {
            mig.forEach((path, text) -> gpu.put(GpuDetails.migField(number(mig, "index"), path), text));
        }
        return new GpuDetails(card(gpu), Map.copyOf(gpu), "", List.of());
    }

    private GpuReport.Card card(Map<String, String> gpu) {
        String uuid = gpu.getOrDefault("uuid", "");
        return new GpuReport.Card(
                gpu.getOrDefault("product_name", ""),
                GpuReport.uuid(uuid),
                GpuReport.bus(gpu.getOrDefault("pci/pci_bus_id", "")),
                number(gpu, "minor_number"),
                "Enabled".equals(gpu.get("mig_mode/current_mig")),
                instances.stream().map(mig -> instance(uuid, mig)).toList());
    }

    private GpuReport.Instance instance(String gpuUuid, Map<String, String> mig) {
        int index = number(mig, "index");
        Listed line = listed.getOrDefault(gpuUuid + "/" + index, new Listed("", ""));
        GpuReport.Instance instance = new GpuReport.Instance(
                index, line.uuid(), line.profile(), number(mig, "gpu_instance_id"), number(mig, "compute_instance_id"));
        if (index < 0 || instance.gpuInstance() < 0 || instance.computeInstance() < 0) {
            throw unreadable(1, "a MIG device of " + gpuUuid + " lacks its index or an instance ID");
        }
        return instance;
    }

    private static int number(Map<String, String> values, String name) {
        return GpuReport.number(values.getOrDefault(name, ""));
    }

    private static CdiException unreadable(int line, String problem) {
        return Code.NVIDIA_SMI_UNREADABLE.refusal(
                "nvidia-smi -q -x:" + Math.max(line, 1),
                problem,
                "run it as root to see what it prints, or name another with " + Option.NVIDIA_SMI.mention());
    }
}

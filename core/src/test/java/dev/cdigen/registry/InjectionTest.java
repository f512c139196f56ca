package dev.cdigen.registry;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.cdigen.finding.CdiException;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class InjectionTest {
    private final FakeHost host = FakeHost.create()
            .special("/dev/gpu", new FileStatus(FileStatus.Type.CHAR, 0660, 0, 44, "", 195, 3))
            .link("/dev/link", "gpu")
            .file("/dev/file", "");

    @Test
    void unknownFieldsAndNumbersAreKeptAsWritten() throws IOException {
        String unknown = "'x':{'big':18446744073709551615,'exact':1.10,'none':null,'empty':[]},";

        assertEquals(unknown + "'process':{'env':['A=b']}", inject("env: [A=b]", unknown + "'process':null"));
    }

    @Test
    void injectingTwiceDoesNoMoreThanOnce() throws IOException {
        String edits = "hooks: [{hookName: poststop, path: /a, args: [a]}], deviceNodes: [{path: /dev/gpu}]";
        String once = inject(edits, "'hooks':{'poststop':[{'path':'/a','args':['other']}]}");

        assertEquals(once, inject(edits, once));
        assertEquals(2, once.split("'/a'", -1).length - 1);
    }

    @Test
    void anEnvironmentEntryReplacesOneOfItsName() throws IOException {
        assertEquals(
                "'process':{'env':['A=new','AB=old','C=2']}",
                inject("env: [C=1, A=new, C=2]", "'process':{'env':['A=old','AB=old']}"));
    }

    @Test
    void aSpecsOwnEditsComeOnceBeforeItsFirstDevice() throws IOException {
        host.file("/etc/cdi/a.yaml", """
                cdiVersion: 0.5.0
                kind: example.com/gpu
                containerEdits: {hooks: [{hookName: poststop, path: /common}]}
                devices:
                - {name: a, containerEdits: {hooks: [{hookName: poststop, path: /a}]}}
                - {name: b, containerEdits: {hooks: [{hookName: poststop, path: /b, args: [b], env: [X=y], timeout: 5}]}}
                """);

        assertEquals(
                "'hooks':{'poststop':[{'path':'/own'},{'path':'/common'},{'path':'/b','args':['b'],'env':['X=y'],'timeout':5},{'path':'/a'}]}",
                apply("'hooks':{'poststop':[{'path':'/own'}]}", "example.com/gpu=b", "example.com/gpu=a"));
    }

    @Test
    void aNodeTakesItsNumbersFromTheHostAndItsOwnerFromTheProcess() throws IOException {
        String process = "'process':{'user':{'uid':1000,'gid':100}},";

        assertEquals(
                process
                        + "'linux':{'devices':[{'path':'/dev/in','type':'c','major':195,'minor':3,'fileMode':432,'uid':1000,'gid':0}],"
                        + "'resources':{'devices':[{'allow':true,'type':'c','major':195,'minor':3,'access':'rwm'}]}}",
                inject(
                        "deviceNodes: [{path: /dev/in, hostPath: /dev/gpu, gid: 0}]",
                        process + "'linux':{'devices':[{'path':'/dev/in'}]}"));
    }

    @Test
    void aNodeWithItsOwnNumbersNeedsNoneOnTheHost() throws IOException {
        assertEquals(
                "'linux':{'devices':[{'path':'/dev/a','type':'b','major':8,'minor':0},{'path':'/dev/p','type':'p','major':0,'minor':0}],"
                        + "'resources':{'devices':[{'allow':true,'type':'b','major':8,'minor':0}]}}",
                inject(
                        "deviceNodes: [{path: /dev/a, type: b, major: 8, permissions: none}, {path: /dev/p, type: p}]",
                        "'linux':{}"));
    }

    @Test
    void everyNodeThatTheHostCannotSupplyIsReported() {
        CdiException refusal = assertThrows(
                CdiException.class,
                () -> inject(
                        "deviceNodes: [{path: /dev/gone}, {path: /dev/link}, {path: /dev/file}, {path: /dev/gpu, type: b}]",
                        "'linux':{}"));

        assertEquals(
                List.of(
                        "/etc/cdi/a.yaml:4 \"/dev/gone\" does not exist on the host",
                        "/etc/cdi/a.yaml:4 \"/dev/link\" is a link, which engines do not follow",
                        "/etc/cdi/a.yaml:4 \"/dev/file\" is not a device node",
                        "/etc/cdi/a.yaml:4 \"/dev/gpu\" has type c on the host, not b"),
                refusal.findings().stream()
                        .map(finding -> finding.location() + " " + finding.message())
                        .toList());
    }

    @Test
    void mountsReplaceByDestinationAndParentsComeFirst() throws IOException {
        assertEquals(
                "'mounts':[{'destination':'/z/'},{'destination':'/a','type':'tmpfs','source':'new'},{'destination':'/a/b'}]",
                inject(
                        "mounts: [{hostPath: new, containerPath: /a, type: tmpfs}]",
                        "'mounts':[{'destination':'/a/b'},{'destination':'/a'},{'destination':'/z/'}]"));
    }

    @Test
    void mountOptionsStayAsTheyAreUnderAUserNamespace() throws IOException {
        String linux = "'linux':{'namespaces':[{'type':'user'}]}";

        assertEquals(
                linux + ",'mounts':[{'destination':'/b','source':'/a','options':['rbind']}]",
                inject("mounts: [{hostPath: /a, containerPath: /b, options: [rbind]}]", linux));
    }

    @Test
    void groupsAreAddedOnceAndNeverRoots() throws IOException {
        assertEquals(
                "'process':{'user':{'additionalGids':[44,109]}}",
                inject("additionalGids: [0, 109, 44, 109]", "'process':{'user':{'additionalGids':[44]}}"));
    }

    @Test
    void interfacesAreAddedAndIntelRdtIsReplaced() throws IOException {
        assertEquals(
                "'linux':{'intelRdt':{'closID':'gold','enableMonitoring':true},'netDevices':{'eth0.5':{'name':'net0'}}}",
                inject(
                        "netDevices: [{hostInterfaceName: eth0.5, name: net0}], intelRdt: {closID: gold, enableMonitoring: true}",
                        "'linux':{'intelRdt':{'memBwSchema':'old'}}"));
    }

    @Test
    void aConfigOfTheWrongShapeIsRefusedWithItsLine() {
        CdiException refusal = assertThrows(CdiException.class, () -> inject("env: [A=b]", "'process':{\n'env':{}}"));

        assertEquals(
                "config.json:2: error: \"env\" must be a list; correct this line [oci-config-invalid]",
                refusal.getMessage());
    }

    private String inject(String edits, String members) throws IOException {
        host.file("/etc/cdi/a.yaml", Specs.withEdits(edits));
        return apply(members, "example.com/gpu=gpu");
    }

    /** Takes and returns a config's members after {@code ociVersion}, with single quotes and no spaces. */
    private String apply(String members, String... devices) throws IOException {
        String head = "{'ociVersion':'1.0.2',";
        String edited =
                Registry.read(host).inject((head + members + "}").replace('\'', '"'), "config.json", List.of(devices));
        String compact = edited.replaceAll("\\s", "").replace('"', '\'');
        return compact.substring(head.length(), compact.length() - 1);
    }
}

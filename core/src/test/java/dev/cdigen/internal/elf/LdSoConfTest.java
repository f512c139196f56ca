package dev.cdigen.internal.elf;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class LdSoConfTest {
    private static final String CONF = "/etc/ld.so.conf";

    private static List<String> directories(FakeHost host) throws IOException {
        return LdSoConf.directories(new Tree(host), HostPath.of(CONF)).stream()
                .map(HostPath::toString)
                .toList();
    }

    @Test
    void anAbsentFileListsNothing() throws IOException {
        assertEquals(List.of(), directories(FakeHost.create()));
    }

    @Test
    void stripsCommentsTypesAndTrailingSlashes() throws IOException {
        FakeHost host = FakeHost.create().file(CONF, "# no\n  /a/ # why\n/b=libc6\r\nhwcap 0 nosegneg\n/c d\n/a");

        assertEquals(List.of("/a", "/b", "/c d"), directories(host));
    }

    @Test
    void expandsIncludesInPlaceInByteOrderRelativeToTheIncludingFile() throws IOException {
        FakeHost host = FakeHost.create()
                .file(CONF, "/first\ninclude ld.so.conf.d/*.conf\t/opt/x.conf\n/last\n")
                .file("/etc/ld.so.conf.d/a.conf", "/a")
                .file("/etc/ld.so.conf.d/Z.conf", "/Z")
                .file("/etc/ld.so.conf.d/.hidden.conf", "/hidden")
                .file("/etc/ld.so.conf.d/a.conf.bak", "/backup")
                .file("/opt/x.conf", "include y.conf")
                .file("/opt/y.conf", "/y");

        assertEquals(List.of("/first", "/Z", "/a", "/y", "/last"), directories(host));
    }

    @Test
    void endsOnFilesThatIncludeEachOther() throws IOException {
        FakeHost host = FakeHost.create()
                .file(CONF, "/a\ninclude again/other.conf\n/c")
                .link("/etc/again", ".")
                .file("/etc/other.conf", "include again/*.conf\n/b");

        assertEquals(List.of("/a", "/b", "/c"), directories(host));
    }

    @Property(seed = "1", tries = 300)
    void anyTextGivesEachDirectoryOnce(@ForAll("texts") String root, @ForAll("texts") String included)
            throws IOException {
        List<String> directories =
                directories(FakeHost.create().file(CONF, "/first\n" + root).file("/etc/a.conf", included));

        assertEquals("/first", directories.get(0));
        assertEquals(directories.stream().distinct().toList(), directories);
    }

    @Provide
    Arbitrary<String> texts() {
        return Arbitraries.of(
                        "\ninclude ",
                        "\n",
                        "\r",
                        "\t",
                        " ",
                        "/",
                        "..",
                        "*",
                        "[",
                        "]",
                        "\\",
                        "#",
                        "=",
                        "\0",
                        "etc",
                        "a.conf",
                        "*.conf",
                        "ld.so.conf")
                .list()
                .ofMaxSize(30)
                .map(parts -> String.join("", parts));
    }
}

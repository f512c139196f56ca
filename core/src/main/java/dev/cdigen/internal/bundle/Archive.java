package dev.cdigen.internal.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.internal.edit.StreamedReplacement;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

/**
 * Members as a tar archive whose bytes depend on nothing else. No other class may use the optional tar library.
 *
 * <p>Entries are sorted, belong to root, and have a fixed time and no set-ID bits. Only an empty directory has an
 * entry, so that the node's {@code /lib} link survives.
 */
record Archive(List<Member> members) implements StreamedReplacement.Content {
    /** Not 1970, of which GNU tar warns at every entry. */
    private static final FileTime TIME = FileTime.from(Instant.parse("2000-01-01T00:00:00Z"));

    @Override
    public void writeTo(OutputStream out) throws IOException {
        TarArchiveOutputStream tar = new TarArchiveOutputStream(out, UTF_8.name());
        tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
        tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
        for (Member member : members) {
            tar.putArchiveEntry(header(member));
            try (InputStream content = open(member)) {
                content.transferTo(tar);
            }
            tar.closeArchiveEntry();
        }
        tar.finish();
    }

    @Override
    public String summary() throws IOException {
        StringBuilder lines = new StringBuilder();
        for (Member member : members) {
            try (InputStream content = open(member)) {
                lines.append(line(header(member), content));
            }
        }
        return lines.toString();
    }

    @Override
    public String summaryOf(InputStream old) {
        StringBuilder lines = new StringBuilder();
        TarArchiveInputStream tar = new TarArchiveInputStream(new BufferedInputStream(old), UTF_8.name());
        try {
            for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                lines.append(line(entry, tar));
            }
        } catch (IOException damaged) {
            lines.append("(not a whole tar archive)\n");
        }
        return lines.toString();
    }

    private static String line(TarArchiveEntry entry, InputStream content) throws IOException {
        if (entry.isSymbolicLink()) {
            return entry.getName() + " -> " + entry.getLinkName() + "\n";
        }
        CRC32 checksum = new CRC32();
        long size = new CheckedInputStream(content, checksum).transferTo(OutputStream.nullOutputStream());
        return String.format(
                Locale.ROOT,
                "%s (%04o, %d bytes, crc %08x)\n",
                entry.getName(),
                entry.getMode(),
                size,
                checksum.getValue());
    }

    private static TarArchiveEntry header(Member member) throws IOException {
        String name = member.path().toString().substring(1);
        TarArchiveEntry entry;
        if (member.content() instanceof Member.Link link) {
            entry = new TarArchiveEntry(name, TarConstants.LF_SYMLINK);
            entry.setLinkName(link.text());
        } else {
            entry = new TarArchiveEntry(member.content() instanceof Member.Directory ? name + "/" : name);
            entry.setSize(
                    member.content() instanceof Member.Copy copy ? Files.size(copy.local()) : bytes(member).length);
        }
        entry.setMode(member.mode());
        entry.setLastModifiedTime(TIME);
        entry.setNames("root", "root");
        return entry;
    }

    private static InputStream open(Member member) throws IOException {
        return member.content() instanceof Member.Copy copy
                ? Files.newInputStream(copy.local())
                : new ByteArrayInputStream(bytes(member));
    }

    private static byte[] bytes(Member member) {
        return member.content() instanceof Member.Written written
                ? written.bytes().array()
                : new byte[0];
    }
}

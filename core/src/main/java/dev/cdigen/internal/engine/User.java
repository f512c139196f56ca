package dev.cdigen.internal.engine;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Someone other than root, who may run an engine rootless. */
public record User(String name, long uid, long gid, HostPath home) {
    private static final Pattern ENTRY =
            Pattern.compile("(?m)^(\\w[\\w.-]*):[^:\\n]*:([1-9]\\d{0,9}):(\\d{1,10}):[^:\\n]*:(/[^:\\n]*):");

    static List<User> all(VisibleHost host) throws IOException {
        return ENTRY.matcher(host.peekText(HostPath.of("/etc/passwd")))
                .results()
                .map(entry -> new User(
                        entry.group(1),
                        Long.parseLong(entry.group(2)),
                        Long.parseLong(entry.group(3)),
                        HostPath.of(entry.group(4))))
                .toList();
    }

    /** A user from a directory service is not in {@code /etc/passwd}, and is known by the home directory. */
    static User named(String name, VisibleHost host) throws IOException {
        HostPath home = HostPath.of("/home").append(name);
        Optional<User> owner = host.peek(home)
                .map(found ->
                        new User(name, found.status().uid(), found.status().gid(), home));
        return Lists.first(all(host), user -> user.name().equals(name))
                .or(() -> owner)
                .orElseThrow(() -> Code.OPTION_INVALID.refusal(
                        name,
                        "the host has no such user other than root",
                        "check the name, or leave it out for the system's own engine"));
    }

    /** Returns whether a file's mode gives this user all the permission {@code bits}, such as 6 to read and write. */
    public boolean may(int bits, FileStatus file, VisibleHost host) throws IOException {
        int shift = file.uid() == uid ? 6 : isIn(file.gid(), host) ? 3 : 0;
        return ((file.mode() >> shift) & bits) == bits;
    }

    private boolean isIn(long group, VisibleHost host) throws IOException {
        Pattern member = Pattern.compile("(?m)^[^:\\n]+:[^:\\n]*:" + group + ":(.*,)?" + Pattern.quote(name) + "(,|$)");
        return group == gid
                || member.matcher(host.peekText(HostPath.of("/etc/group"))).find();
    }
}

package dev.cdigen.internal.bundle;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.elf.SystemDirectories;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.ContainerPath;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A bundle's members by where they really land in a node. Two names can mean one place there, through the node's
 * merged {@code /usr} or a link in the bundle, and tar would then fail or put a link over its own target.
 */
final class NodeLayout {
    private static final ContainerPath USR = ContainerPath.of("/usr");
    private static final List<ContainerPath> MERGED = paths("/bin", "/sbin", "/lib", "/lib64");
    private static final List<ContainerPath> KERNEL_DIRECTORIES = paths("/dev", "/proc", "/sys");
    private static final List<ContainerPath> NEEDED_BY_NODE = paths(
            "/etc/containerd", "/run", "/tmp", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/share", "/var/lib");

    private final NavigableMap<String, Member> byPlace = new TreeMap<>();
    private final Findings findings;

    NodeLayout(Findings findings) {
        this.findings = findings;
    }

    /** Returns whether the node gets {@code path} from the kernel. */
    static boolean isFromKernel(ContainerPath path) {
        return KERNEL_DIRECTORIES.stream().anyMatch(path::startsWith);
    }

    /** Adds {@code member}, and reports a different file in its place. Returns whether the node may have it. */
    boolean add(Member member) {
        Member other = byPlace.get(place(member.path()).toString());
        if (other != null && isFile(other) && isFile(member) && !other.content().equals(member.content())) {
            findings.add(Code.BUNDLE_CONFLICT.at(
                    member.path(),
                    "the node would need both " + describe(other) + " and " + describe(member) + " here",
                    "leave one of them out, or rename it"));
        }
        return offer(member);
    }

    /** Adds {@code member} unless its place is taken. Returns whether the node may have it. */
    boolean offer(Member member) {
        ContainerPath place = place(member.path());
        if (isFromKernel(place)) {
            return false;
        }
        if (isNeededByNode(place)) {
            findings.add(Code.BUNDLE_LEFT_OUT.at(
                    member.path(),
                    "packing it would replace files that the node itself runs on",
                    "name the single files that containers need"));
            return false;
        }
        Member other = byPlace.get(place.toString());
        if (other == null || (other.content() instanceof Member.Directory && isLink(member))) {
            put(place, member.at(spelling(member.path(), place)));
        }
        return true;
    }

    /** Returns what {@code path} leads to once the bundle is extracted. */
    ContainerPath follow(ContainerPath path) {
        ContainerPath place = place(path);
        Member member = byPlace.get(place.toString());
        return member != null && member.content() instanceof Member.Link link ? follow(link.next()) : place;
    }

    /** Returns the name under which to add what {@code path} is to lead to. */
    ContainerPath destination(ContainerPath path) {
        return spelling(path, follow(path));
    }

    /** Returns whether a file or link of the bundle is at {@code path} itself. */
    boolean isTaken(ContainerPath path) {
        Member member = byPlace.get(place(path).toString());
        return member != null && !(member.content() instanceof Member.Directory);
    }

    /** Returns the members by name. The only directories among them are empty ones, which nothing else would make. */
    List<Member> members() {
        List<Member> members = new ArrayList<>();
        byPlace.forEach((place, member) -> {
            if (below(place).isEmpty()) {
                members.add(withResolvableTarget(ContainerPath.of(place), member));
            } else if (isFile(member)) {
                findings.add(Code.BUNDLE_CONFLICT.at(
                        member.path(),
                        "the node would need both a file and a directory here",
                        "leave one of them out, or change " + Option.PATH_MAP.mention()));
            }
        });
        members.sort(Comparator.comparing(Member::path));
        return List.copyOf(members);
    }

    /** Stores a member. Members below a new link move to its target, and a link to itself is dropped, so no loop forms. */
    private void put(ContainerPath place, Member member) {
        if (!(member.content() instanceof Member.Link link)) {
            byPlace.put(place.toString(), member);
            return;
        }
        List<Member> moved = List.copyOf(below(place.toString()).values());
        below(place.toString()).clear();
        if (!follow(link.next()).startsWith(place)) {
            byPlace.put(place.toString(), member);
        }
        moved.forEach(this::offer);
    }

    /** Makes a link's target absolute if it climbs out of {@code /lib}, since it means another file from {@code /usr/lib}. */
    private Member withResolvableTarget(ContainerPath place, Member member) {
        return member.content() instanceof Member.Link link
                        && !follow(place.parent().resolve(link.text())).equals(follow(link.next()))
                ? Member.link(member.path(), link.next().toString())
                : member;
    }

    /** Follows the links above {@code path}. */
    private ContainerPath place(ContainerPath path) {
        return path.isRoot() ? path : merged(follow(path.parent()).append(path.name()));
    }

    private SortedMap<String, Member> below(String place) {
        return byPlace.subMap(place + '/', place + (char) ('/' + 1));
    }

    /** Keeps {@code /lib} as it was written, so that people find a list's rows in the archive. */
    private static ContainerPath spelling(ContainerPath written, ContainerPath place) {
        return place.equals(merged(written)) ? written : place;
    }

    private static ContainerPath merged(ContainerPath path) {
        return MERGED.stream().anyMatch(path::startsWith) ? USR.append(path.toString()) : path;
    }

    private static boolean isNeededByNode(ContainerPath place) {
        return Stream.concat(
                                NEEDED_BY_NODE.stream(),
                                SystemDirectories.all().stream().map(ContainerPath::of))
                        .anyMatch(directory -> directory.startsWith(place))
                || (SystemDirectories.isSearched(place.parent()) && LibraryNames.isLibc(place.name()));
    }

    private static boolean isLink(Member member) {
        return member.content() instanceof Member.Link;
    }

    private static boolean isFile(Member member) {
        return member.content() instanceof Member.Copy || member.content() instanceof Member.Written;
    }

    private static String describe(Member file) {
        return file.content() instanceof Member.Copy copy ? copy.source().toString() : "the bundle's own file";
    }

    private static List<ContainerPath> paths(String... paths) {
        return Stream.of(paths).map(ContainerPath::of).toList();
    }
}

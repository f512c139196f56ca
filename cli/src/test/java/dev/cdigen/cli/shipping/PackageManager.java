package dev.cdigen.cli.shipping;

import dev.cdigen.testing.Exec;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Shell lines for apt or dnf in a throwaway host, whose only repository has stand-ins for NVIDIA's packages. */
enum PackageManager {
    APT("""
            rm -rf /etc/apt/sources.list.d/* /var/lib/apt/lists/* /var/lib/man-db/auto-update
            echo "deb [trusted=yes] file:$packages/deb ./" >/etc/apt/sources.list
            echo 'APT::Sandbox::User root;' >/etc/apt/apt.conf.d/sandbox
            apt-get -qq update
            """, """
            export DEBIAN_FRONTEND=noninteractive
            plain=$(echo $packages/cdigen_*.deb) swap=$(echo $packages/cdigen-toolkit_*.deb)
            add() { apt-get -qy install "$@" >&2; }
            add_again() { add --reinstall "$@"; }
            remove() { apt-get -qy remove "$@" >&2; }
            go_back() { add nvidia-container-toolkit cdigen-toolkit-; }
            installed() { dpkg -l | awk '/^ii +(cdigen|nvidia-(cont|dock|l4t)|libnvidia-cont)/ { print $2 }' | LC_ALL=C sort | xargs; }
            add_jetpack() {
              printf 'Package: *nvidia*\\nPin: version 1.20*\\nPin-Priority: -1\\n' >/etc/apt/preferences
              add nvidia-container nvidia-docker2
            }
            verify() { dpkg --verify "$@"; dpkg-divert --list '*nvidia*'; }
            """),
    DNF("""
            rm -rf /var/lib/dpkg
            mkdir -p /etc/rpm /etc/yum.repos.d
            echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros.database
            printf '[a]\\nname=a\\nbaseurl=file://%s/rpm\\ngpgcheck=0\\n' $packages >/etc/yum.repos.d/a.repo
            """, """
            plain=$(echo $packages/cdigen-[0-9]*.rpm) swap=$(echo $packages/cdigen-toolkit-*.rpm)
            dnf() { command dnf -y --releasever 1 "$@" >&2; }
            add() { dnf install "$@"; }
            add_again() { dnf reinstall "$@"; }
            remove() { dnf remove --noautoremove "$@"; }
            go_back() { dnf swap cdigen-toolkit nvidia-container-toolkit; }
            installed() { rpm -qa --qf '%{NAME}\\n' 'cdigen*' '*nvidia*' | LC_ALL=C sort | xargs; }
            add_jetpack() { add nvidia-container nvidia-docker2; }
            verify() { rpm --verify "$@"; cat /etc/rpm/macros.cdigen 2>/dev/null || :; }
            """);

    private final String configuration;
    private final String functions;

    PackageManager(String configuration, String functions) {
        this.configuration = configuration;
        this.functions = functions;
    }

    /** Fills a directory with the repositories, and with copies of our packages. */
    static void buildPackages(Path directory) throws IOException {
        Path script = Project.ROOT.resolve("cli/src/test/resources/dev/cdigen/cli/shipping/stand-ins");
        Exec.run("env", "-C", directory, "bash", script).requireSuccess();
        for (Path ours : Dist.PACKAGES) {
            Files.copy(ours, directory.resolve(ours.getFileName()));
        }
    }

    /** Returns the lines that point it at the repository in {@code packages}, and at no other. */
    String configuration(Path packages) {
        return functions(packages) + configuration;
    }

    /** Returns functions that mean the same for each manager. {@code $plain} and {@code $swap} are our packages. */
    String functions(Path packages) {
        return "packages=" + packages + "\n" + functions;
    }
}

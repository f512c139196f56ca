package dev.cdigen.engine;

import dev.cdigen.testing.FakeHost;

/** Lays out processes in an imitation host's {@code /proc}. Each is root's, and a child of init, unless told otherwise. */
record ProcessTable(FakeHost host, int pid) {
    /** Adds a process, whose command is split at its spaces. */
    static ProcessTable start(FakeHost host, int pid, String command) {
        String program = command.split(" ", 2)[0];
        new ProcessTable(host, 1).with("mountinfo", mounts("0:25"));
        return new ProcessTable(host, pid)
                .with("comm", program.substring(program.lastIndexOf('/') + 1) + "\n")
                .with("cmdline", command.replace(' ', '\0') + '\0')
                .with("mountinfo", mounts("0:25"))
                .withStatus(1, 0, Integer.toString(pid));
    }

    static String mounts(String deviceOfRun) {
        return "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n23 22 " + deviceOfRun + " / /run rw - tmpfs tmpfs rw\n";
    }

    ProcessTable withStatus(int parent, int uid, String idsInNamespaces) {
        return with("status", "PPid:\t%d\nUid:\t%d\t0\t0\t0\nNSpid:\t%s\n".formatted(parent, uid, idsInNamespaces));
    }

    ProcessTable childOf(int parent) {
        return withStatus(parent, 0, Integer.toString(pid));
    }

    ProcessTable inUnit(String unit) {
        return with("cgroup", "0::/system.slice/" + unit + ".service\n");
    }

    ProcessTable runningFrom(String executable) {
        host.link("/proc/" + pid + "/exe", executable);
        return this;
    }

    ProcessTable with(String file, String text) {
        host.file("/proc/" + pid + "/" + file, text);
        return this;
    }
}

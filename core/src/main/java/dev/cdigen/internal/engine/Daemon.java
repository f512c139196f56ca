package dev.cdigen.internal.engine;

import dev.cdigen.internal.host.HostPath;
import java.util.Optional;

/**
 * A running process of an engine or a kubelet.
 *
 * @param name its program's name, such as {@code dockerd}
 * @param uid its real user
 * @param parent the name of the process that started it
 * @param executable nothing if this user may not see it
 * @param unit the systemd service in whose cgroup it runs, without {@code .service}
 * @param launch its environment is empty if this user may not read it
 */
public record Daemon(
        long pid,
        String name,
        long uid,
        String parent,
        Optional<HostPath> executable,
        Optional<String> unit,
        Launch launch) {

    /** Returns whether {@code owner} runs it, or root if there is none. */
    boolean isRunBy(Optional<User> owner) {
        return uid == owner.map(User::uid).orElse(0L);
    }

    @Override
    public String toString() {
        return launch.place();
    }
}

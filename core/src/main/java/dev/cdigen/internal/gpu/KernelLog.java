package dev.cdigen.internal.gpu;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/** Follows {@code /dev/kmsg} from its oldest record, on a thread of its own, since a read waits for the next one. */
public final class KernelLog implements AutoCloseable {
    /** Each read gives one record, and fails if that does not fit. No kernel has longer ones than this. */
    private static final int MAX_RECORD_BYTES = 8192;

    private static final Duration RETRY_INTERVAL = Duration.ofSeconds(1);

    private final Path file;
    private final BlockingQueue<KernelRecord> records = new LinkedBlockingQueue<>();
    private final Thread reader = new Thread(this::follow, "kernel log");
    private volatile @Nullable IOException failure;

    private KernelLog(Path file) {
        this.file = file;
    }

    public static KernelLog open(Path file) {
        KernelLog log = new KernelLog(file);
        log.reader.setDaemon(true);
        log.reader.start();
        return log;
    }

    /** Returns the driver's records that were read since the last call. After a {@link #failure}, some come again. */
    public List<KernelRecord> take() {
        List<KernelRecord> taken = new ArrayList<>();
        records.drainTo(taken);
        return taken;
    }

    /** Returns why the log cannot be read at present. */
    public Optional<IOException> failure() {
        return Optional.ofNullable(failure);
    }

    @Override
    public void close() {
        reader.interrupt();
    }

    /** Opens the log again after any failure. One is EPIPE, by which the kernel says that it overwrote unread records. */
    private void follow() {
        try {
            while (true) {
                try (FileChannel log = FileChannel.open(file)) {
                    read(log);
                } catch (IOException e) {
                    failure = e;
                }
                Thread.sleep(RETRY_INTERVAL.toMillis());
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    /** Uses no {@code Reader}, which may seek to find out how much is left: on this device, that skips records. */
    private void read(FileChannel log) throws IOException, InterruptedException {
        ByteBuffer buffer = ByteBuffer.allocate(MAX_RECORD_BYTES);
        String unfinished = "";
        while (true) {
            int count = log.read(buffer.clear());
            failure = null;
            if (count < 0) {
                // Only a file or a pipe in the device's place has an end.
                Thread.sleep(RETRY_INTERVAL.toMillis());
            } else {
                String text = unfinished + new String(buffer.array(), 0, count, ISO_8859_1);
                int end = text.lastIndexOf('\n') + 1;
                for (String line : text.substring(0, end).split("\n", -1)) {
                    KernelRecord.parse(line).ifPresent(records::add);
                }
                unfinished = text.length() - end < MAX_RECORD_BYTES ? text.substring(end) : "";
            }
        }
    }
}

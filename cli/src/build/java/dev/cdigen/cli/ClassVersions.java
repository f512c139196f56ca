package dev.cdigen.cli;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/**
 * Gives picocli's classes, which are compiled for Java 5, the stack maps of Java 8. Without those, Java verifies them at
 * every start and keeps every class and lambda that depends on them out of the class cache. The code stays as it is.
 */
final class ClassVersions {
    private static final int MAJOR_VERSION_OFFSET = 6;

    private ClassVersions() {}

    static void copyRaised(Path jar, Path copy) throws IOException {
        try (ZipInputStream in = new ZipInputStream(Files.newInputStream(jar));
                ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(copy))) {
            for (ZipEntry entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
                String name = entry.getName();
                byte[] content = in.readAllBytes();
                ZipEntry same = new ZipEntry(name);
                same.setTimeLocal(entry.getTimeLocal());
                out.putNextEntry(same);
                out.write(name.startsWith("picocli/") && name.endsWith(".class") ? raised(content) : content);
            }
        }
    }

    private static byte[] raised(byte[] classFile) {
        ByteBuffer.wrap(classFile).putShort(MAJOR_VERSION_OFFSET, (short) Opcodes.V1_8);
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
        new ClassReader(classFile).accept(writer, 0);
        return writer.toByteArray();
    }
}

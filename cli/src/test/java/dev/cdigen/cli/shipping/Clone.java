package dev.cdigen.cli.shipping;

import dev.cdigen.testing.Exec;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A clone of the last commit, whose Maven installs into a repository of its own. */
record Clone(Path root, Path repository) {
    static Clone into(Path root, Path repository) throws IOException {
        Exec.run("git", "clone", "-q", Project.ROOT.toUri(), root).requireSuccess();
        return new Clone(root, repository);
    }

    /** Makes a local repository that shares what the user's has downloaded, but not its {@code dev.cdigen}. */
    static Path newRepository(Path directory) throws IOException {
        Path users = Path.of(System.getProperty("cdigen.repository"));
        linkAllBut("dev", users, directory);
        linkAllBut("cdigen", users.resolve("dev"), directory.resolve("dev"));
        return directory;
    }

    private static void linkAllBut(String name, Path from, Path to) throws IOException {
        Files.createDirectories(to);
        if (Files.isDirectory(from)) {
            try (DirectoryStream<Path> entries = Files.newDirectoryStream(from, entry -> !entry.endsWith(name))) {
                for (Path entry : entries) {
                    Files.createSymbolicLink(to.resolve(entry.getFileName()), entry);
                }
            }
        }
    }

    /** Builds without the tests and checks, which the build that runs this test has done. */
    Exec build(String arguments) throws IOException {
        return maven(root, "-Dquick -Dmaven.test.skip " + arguments);
    }

    Exec maven(Path project, String arguments) throws IOException {
        ProcessBuilder maven = new ProcessBuilder(("mvn -B -q " + arguments).split(" ")).directory(project.toFile());
        maven.command().add("-Dmaven.repo.local=" + repository);
        maven.environment().put("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
        return Exec.run(maven);
    }
}

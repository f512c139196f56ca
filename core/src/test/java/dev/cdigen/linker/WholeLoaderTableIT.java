package dev.cdigen.linker;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the cells that {@link LoaderTableIT} leaves out. As a class of its own, it runs in the other JVM meanwhile. */
@Tag("slow")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@SuppressWarnings("NullAway.Init")
class WholeLoaderTableIT {
    private LoaderTable table;

    @BeforeAll
    void build(@TempDir Path scratch) throws IOException {
        table = new LoaderTable(new Rig(scratch));
    }

    static Stream<LoaderTable.Cell> cells() {
        return LoaderTable.cells().stream().filter(cell -> !cell.isQuick());
    }

    @ParameterizedTest
    @MethodSource("cells")
    void outcomeIsAsDocumented(LoaderTable.Cell cell) throws IOException {
        table.assertDocumented(cell);
    }

    static Stream<LoaderTable.Move> moves() {
        return LoaderTable.moves().stream().filter(move -> !move.isQuick());
    }

    @ParameterizedTest
    @MethodSource("moves")
    void aMoveIsAsDocumented(LoaderTable.Move move) throws IOException {
        table.assertDocumented(move);
    }
}

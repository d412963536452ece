package example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class CompareTest {
  @Test
  void onlyTheSlotIsRightOnFibers() throws IOException {
    String expected = Files.readString(Path.of("src/test/resources/expected.txt"));

    assertEquals(expected, Compare.compare("lesson:fibers"));
  }
}

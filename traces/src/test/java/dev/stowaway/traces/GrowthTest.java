package dev.stowaway.traces;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.Limits;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.traces.export.PerfettoExport;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.format.SampleTrace;
import dev.stowaway.traces.format.Samples;
import dev.stowaway.traces.narrate.EventListing;
import dev.stowaway.traces.narrate.Filter;
import dev.stowaway.traces.page.EventRange;
import dev.stowaway.traces.page.Page;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Traces that repeat one thing very often. What is made of them must not grow as its square. */
class GrowthTest {
  @Test
  void aPageOfManyLoadsEndsEarly(@TempDir Path folder) throws IOException {
    SampleTrace sample = new SampleTrace();
    for (int i = 0; i < 1000; i++) {
      sample.add(new MachineEvent.Load("lib" + i, List.of(new AddressRange(i, i + 1))));
    }
    Path trace = Files.writeString(folder.resolve("t.jsonl"), Samples.text(sample.lines));

    // 1 + 2 + ... + 894 is the first such sum above 400,000.
    assertThat(Page.of(trace, EventRange.ALL, Limits.DEFAULT).notices())
        .containsExactly("Events 895 to 1000 are left out; --from and --to choose others.");
  }

  @Test
  void handlersThatEndOldestFirstAreSplitOnlySoOften() throws IOException {
    int fibers = 400;
    SampleTrace sample = new SampleTrace();
    LongStream.rangeClosed(1, fibers).forEach(each -> sample.throwing(each, "i").catching(each, 1));
    LongStream.rangeClosed(1, fibers).forEach(sample::ending);
    ByteArrayOutputStream out = new ByteArrayOutputStream();

    PerfettoExport.write(sample.reader(), out);

    assertThat(out.toString(UTF_8).lines().count()).isLessThan(fibers * 30);
  }

  @Test
  void aLongPathOrLineIsNotRepeatedWhole() {
    String text = "x".repeat(100_000);
    Note.Source source = new Note.Source(text + ".cpp", 1, 1, List.of(text));
    SampleTrace sample = new SampleTrace();
    sample
        .add(
            new Note.Code(
                SampleTrace.IN_F, "f", 0, "a", source, List.of(), null, null, null, null, null))
        .throwing(8, "i");
    List<String> lines = new ArrayList<>();

    EventListing.print(sample.reader(), Filter.ALL, lines::add);

    assertThat(lines)
        .allMatch(line -> line.length() < 1000)
        .anyMatch(line -> line.endsWith("x.cpp:1"))
        .anyMatch(line -> line.endsWith("x..."));
  }
}

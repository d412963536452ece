package dev.stowaway.traces.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.event.SlotVerdict;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.traces.narrate.EventListing;
import dev.stowaway.traces.narrate.Filter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FormatTest {
  private static final List<Event> THREE =
      List.of(
          new UnwindEvent.SlotTest(0x10, 0x20, -1, SlotVerdict.IN_TEXT),
          new UnwindEvent.Landing(1, 2, 3, 4, 5, -1),
          new MachineEvent.Output(1, "hi\n"));

  @Test
  void wordsAreHexStringsAndCountsAreNumbers() {
    assertThat(Samples.text(THREE))
        .isEqualTo(
            """
            {"format":"stowaway-trace","version":1,"program":"demo","sha256":"ab","isa":"arm64",\
            "arguments":["demo"],"scheme":"ra-slot","settings":{},"seed":"0x1","options":{}}
            {"n":1,"thread":1,"event":"slot-test","pc":"0x10","slot":"0x20",\
            "value":"0xffffffffffffffff","verdict":"in-text"}
            {"n":2,"thread":1,"event":"landing","exception":"0x1","record":"0x2","pc":"0x3",\
            "cfa":"0x4","landingPad":"0x5","selector":-1}
            {"n":3,"thread":1,"event":"output","stream":1,"bytes":"hi\\n"}
            {"outcome":"exited","events":3,"status":0}
            """);
  }

  @ParameterizedTest
  @ValueSource(strings = {"t.jsonl", "t.jsonl.gz"})
  void everyKindOfLineComesBackEqual(String name) {
    List<Object> lines = new ArrayList<>(Samples.everyKind(Kinds.EVENTS));
    lines.addAll(Samples.everyKind(Kinds.NOTES));
    String allBytes =
        IntStream.range(0, 256).mapToObj(Character::toString).collect(Collectors.joining());
    lines.add(new MachineEvent.Output(1, allBytes.repeat(1000)));
    byte[] bytes = Samples.bytes(name, Samples.HEADER, lines, Samples.SUCCESS);

    TraceReader reader = Samples.reader(bytes);

    assertThat(bytes[0] == '{').isEqualTo(!name.endsWith(".gz"));
    assertThat(reader.header()).isEqualTo(Samples.HEADER);
    assertThat(Samples.readAll(reader)).isEqualTo(Samples.entries(lines));
    assertThat(reader.warnings()).isEmpty();
  }

  @Test
  void everyOutcomeComesBackEqual() {
    for (Outcome outcome : Samples.everyKind(Kinds.OUTCOMES)) {
      TraceReader reader = Samples.reader(Samples.bytes("t", Samples.HEADER, List.of(), outcome));
      assertThat(reader.next()).isNull();
      assertThat(reader.outcome()).contains(outcome);
    }
  }

  @Test
  void lineEndsBlankLinesAndAByteOrderMarkChangeNothing() {
    String saved = "\ufeff\r\n" + Samples.text(THREE).replace("\n", "\r\n \r\n").strip();
    TraceReader reader = Samples.reader(saved);

    assertThat(Samples.readAll(reader)).isEqualTo(Samples.entries(THREE));
    assertThat(reader.outcome()).contains(Samples.SUCCESS);
  }

  @Test
  void aCutAtAnyByteKeepsEveryWholeEvent() {
    String whole = Samples.text(THREE);
    for (int end = whole.indexOf('\n'); end < whole.length() - 1; end++) {
      String cut = whole.substring(0, end);
      int events = (int) cut.lines().skip(1).filter(line -> line.endsWith("}")).count();
      TraceReader reader = Samples.reader(cut);

      assertThat(Samples.readAll(reader)).isEqualTo(Samples.entries(THREE).subList(0, events));
      assertThat(reader.warnings())
          .containsExactly("t is cut short after event " + events + ": it has no outcome.");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"t.jsonl", "t.jsonl.gz"})
  void aWriterThatIsNeverClosedLeavesItsEvents(String name, @TempDir Path folder)
      throws IOException {
    Path file = folder.resolve("a " + name);
    try (TraceWriter writer =
        TraceWriter.create(file.toString(), Files.newOutputStream(file), Samples.HEADER)) {
      Samples.entries(THREE).forEach(writer::write);
      TraceReader reader = Samples.reader(Files.readAllBytes(file));

      assertThat(Samples.readAll(reader)).isEqualTo(Samples.entries(THREE));
      assertThat(reader.outcome()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"t.jsonl", "t.jsonl.gz"})
  void aLongTraceThatIsClosedEarlyHasEveryEntryInOrder(String name) throws IOException {
    List<Entry> entries = Samples.entries(Collections.nCopies(14_321, THREE.get(0)));
    ByteArrayOutputStream disk = new ByteArrayOutputStream();
    try (TraceWriter writer = new TraceWriter(name, disk, Samples.HEADER)) {
      entries.forEach(writer::write);
    }

    assertThat(Samples.readAll(Samples.reader(disk.toByteArray()))).isEqualTo(entries);
  }

  /** The larger disks fill up while another thread is writing. */
  @ParameterizedTest
  @CsvSource({
    "t.jsonl,2000,10",
    "t.jsonl.gz,2000,10",
    "t.jsonl,500000,2000",
    "t.jsonl.gz,50000,2000"
  })
  void aFullDiskIsReportedAndLeavesAReadableTrace(String name, int room, int least)
      throws IOException {
    ByteArrayOutputStream disk = new ByteArrayOutputStream();
    OutputStream small =
        new OutputStream() {
          @Override
          public void write(int b) throws IOException {
            if (disk.size() == room) {
              throw new IOException("No space left on device");
            }
            disk.write(b);
          }
        };
    List<Entry> entries = Samples.entries(Collections.nCopies(50_000, THREE.get(0)));

    try (TraceWriter writer = new TraceWriter(name, small, Samples.HEADER)) {
      assertThatThrownBy(() -> entries.forEach(writer::write))
          .isInstanceOf(StowawayException.class)
          .hasMessageStartingWith("cannot write " + name + ": No space left on device");
    }

    TraceReader reader = Samples.reader(disk.toByteArray());
    List<Entry> kept = Samples.readAll(reader);
    assertThat(kept).hasSizeGreaterThan(least).isEqualTo(entries.subList(0, kept.size()));
    assertThat(reader.outcome()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "landing",    | "landing"      | line 3 is damaged: it is not valid JSON
          "landing"     | "lending"      | line 3 is damaged: this Stowaway knows no event "lending"
          "cfa":"0x4",  | ''             | line 3 is damaged: the field "cfa" is missing
          "0x4"         | null           | line 3 is damaged: the field "cfa"
          "0x4"         | 4              | line 3 is damaged: the field "cfa"
          "0x4"         | "0xg"          | line 3 is damaged: the field "cfa"
          "in-text"     | "inside"       | line 2 is damaged: the field "verdict"
          "hi\\n"       | null           | line 4 is damaged: the field "bytes"
          "stream":1,   | ''             | line 4 is damaged: the field "stream"
          ["demo"]      | [null]         | line 1 is damaged: the field "arguments"
          "n":2         | "n":1          | line 3 is damaged: event 1 follows event 1
          "n":2         | "n":"2"        | line 3 is damaged: the field "n"
          "n":3         | "n":9007199254740991 | line 4 is damaged: the field "n"
          "n":2,"thread":1 | "n":2,"thread":4294967297 | line 3 is damaged: the field "thread"
          "event":"out  | "evil":"out    | line 4 is damaged: it is not an event
          "status":0}   | "status":0} {} | line 5 is damaged: it is not valid JSON
          "version":1   | "version":2    | stowaway-trace version 2, and this Stowaway reads up to version 1
          stowaway-trace| other          | t is not a trace
          """)
  void damageIsNamedByItsLine(String from, String to, String message) {
    assertRefused(Samples.text(THREE).replace(from, to), message);
  }

  @Test
  void otherFilesAreRefused() {
    String header = Samples.text(THREE).lines().findFirst().orElseThrow() + "\n";
    assertRefused("", "t is not a trace");
    assertRefused("\177ELF\2\1\1\0\0\n", "t is not a trace");
    assertRefused(Samples.text(THREE).repeat(2), "line 6 is damaged: it follows the outcome");
    assertRefused(header + "x".repeat(9 << 20), "line 2 is longer than the limit of 8 MiB");
    assertRefused(header + "[".repeat(100_000) + "\n", "line 2 is damaged");
    assertThatThrownBy(() -> TraceReader.open(Path.of("absent.jsonl")))
        .hasMessageStartingWith("cannot read absent.jsonl: no such file");
  }

  @Test
  void corruptGzipIsNotTakenForACut() {
    byte[] bytes = Samples.bytes("t.gz", Samples.HEADER, THREE, Samples.SUCCESS);
    Arrays.fill(bytes, bytes.length - 8, bytes.length - 4, (byte) 0);

    assertThatThrownBy(() -> Samples.readAll(Samples.reader(bytes)))
        .hasMessageContaining("the gzip data is corrupt");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void aRemovedEventIsNoticed(int number) {
    TraceReader reader =
        Samples.reader(Samples.text(THREE).replaceAll("\\{\"n\":" + number + ",.*\n", ""));

    assertThat(Samples.readAll(reader)).hasSize(2);
    assertThat(reader.warnings())
        .containsExactly("t lacks events, the first being event " + number + ".");
  }

  /** The file was recorded from the lesson "threads". It is never recorded again. */
  @Test
  void aVersionOneFileStaysReadable() {
    Path file = Path.of("src/test/resources/version-1.jsonl.gz");
    List<String> lines = new ArrayList<>();
    try (TraceReader trace = TraceReader.open(file)) {
      EventListing.print(trace, Filter.ALL, lines::add);
    }

    assertThat(String.join("\n", lines))
        .containsSubsequence(
            "lesson:threads on arm64, scheme ra-slot, seed 0",
            "work(int) throws exception #1 (Error)",
            "work(int) throws exception #2 (Error)",
            "work(int) rethrows exception #1 (Error)",
            "thread 1 rethrew the error of thread 1")
        .endsWith("The program exited with status 0.");
  }

  private static void assertRefused(String text, String message) {
    assertThatThrownBy(() -> Samples.readAll(Samples.reader(text)))
        .isInstanceOf(StowawayException.class)
        .hasMessageContaining(message);
  }
}

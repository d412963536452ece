package dev.stowaway.traces.narrate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.format.SampleTrace;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class EventListingTest {
  private static final long ALL = Long.MAX_VALUE;

  private final List<String> lines = new ArrayList<>();

  @Test
  void eventsAreIndentedFromAThrowToTheEndOfItsHandler() {
    EventListing.print(
        new SampleTrace().throwing(8, "i").catching(8, 1).ending(8).reader(),
        Filter.ALL,
        lines::add);

    assertThat(String.join("\n", lines))
        .isEqualTo(
            """
            demo on arm64, scheme ra-slot, seed 1
                 1  T1  throw         f() throws exception #1 (int). The search for a handler begins.  a.cpp:4
                                      | throw 1;
                 2  T1    landing       main resumes at its landing pad 0x2080 to handle exception #1 (int).
                 3  T1    begin-catch   main catches exception #1 (int), which is now the current exception.
                 4  T1    end-catch     The handler of exception #1 (int) ends.
                 5  T1  release       No handler needs exception #1 (int) any more, so the runtime releases it.
            The program exited with status 0.""");
  }

  @Test
  void filtersChooseByRangeThreadExceptionAndKind() {
    assertThat(shown(new Filter(2, 3, Set.of(), Set.of(), Set.of()))).containsExactly(2, 3);
    assertThat(shown(new Filter(0, ALL, Set.of(2), Set.of(), Set.of()))).containsExactly(7, 8);
    assertThat(shown(new Filter(0, ALL, Set.of(), Set.of(2L), Set.of()))).containsExactly(7);
    assertThat(shown(new Filter(0, ALL, Set.of(), Set.of(), Set.of("throw"))))
        .containsExactly(1, 7);
    assertThatThrownBy(() -> new Filter(0, ALL, Set.of(), Set.of(), Set.of("catch")))
        .hasMessageContaining("begin-catch");
  }

  @Test
  void aCutTraceSaysSo() {
    EventListing.print(new SampleTrace().printing("\033[2J").cutReader(), Filter.ALL, lines::add);

    assertThat(lines.get(1)).endsWith("prints \"\\x1b[2J\".");
    assertThat(lines.get(2)).isEqualTo("t is cut short after event 1: it has no outcome.");
  }

  @Test
  void theStateFollowsAChainOfRecordsInOneSlot() {
    SampleTrace sample =
        new SampleTrace()
            .throwing(8, "i")
            .add(new Note.Stack(1, 0x900, 2, 0, List.of(main(0x77), f()), null))
            .add(new UnwindEvent.Stash(8, 0xa0, SampleTrace.IN_MAIN, 0x8f8, 0x77, 0xa0))
            .add(new UnwindEvent.BeginCatch(8, 0xa0, SampleTrace.IN_MAIN, 0))
            .throwing(16, "c")
            .add(new Note.Stack(1, 0x900, 1, 0, List.of(main(0xb0)), null))
            .add(new UnwindEvent.Stash(16, 0xb0, SampleTrace.IN_MAIN, 0x8f8, 0xa0, 0xb0))
            .add(
                new UnwindEvent.Restore(
                    8,
                    0xa0,
                    SampleTrace.IN_MAIN,
                    0x8f8,
                    0x77,
                    UnwindEvent.Destination.NEWER_RECORD));

    StateReport.print(sample.reader(), 5, lines::add);
    assertThat(lines)
        .endsWith(
            "Thread 1 (running), innermost frame first:",
            "  main",
            "      cfa 0x900, slot 0x8f8 holds 0xb0 (a record)",
            "",
            "Live records, oldest first:",
            "  0xa0  caught exception #1 (int), slot 0x8f8, displaced 0x77",
            "  0xb0  unwinding exception #2 (char), slot 0x8f8, displaced 0xa0 (a record)");
    StateReport.print(sample.reader(), 6, lines::add);
    assertThat(lines)
        .endsWith(
            "Live records, oldest first:",
            "  0xb0  unwinding exception #2 (char), slot 0x8f8, displaced 0x77");
    assertThatThrownBy(() -> StateReport.print(sample.reader(), 7, lines::add))
        .hasMessage("t has no event 7; choose one from 1 to 6");
  }

  private static Note.Frame main(long value) {
    return new Note.Frame(SampleTrace.IN_MAIN, 0x900, 0x8e0, 0x8f8, value, List.of());
  }

  private static Note.Frame f() {
    return new Note.Frame(SampleTrace.IN_F, 0x8e0, 0x8c0, 0x8d8, 0x2004, List.of());
  }

  /** The second exception has the address of the first. */
  private static List<Integer> shown(Filter filter) {
    SampleTrace sample =
        new SampleTrace().throwing(8, "i").catching(8, 1).ending(8).switching(1, 2);
    List<String> all = new ArrayList<>();
    EventListing.print(sample.throwing(8, "c").printing("x").reader(), filter, all::add);
    return all.stream()
        .filter(line -> line.matches(" +\\d+  T.*"))
        .map(line -> Integer.valueOf(line.substring(0, 6).strip()))
        .toList();
  }
}

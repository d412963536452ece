package dev.stowaway.traces.narrate;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.traces.format.Entry;
import dev.stowaway.traces.format.Header;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.format.TraceReader;
import dev.stowaway.traces.state.Level;
import dev.stowaway.traces.state.TraceState;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Shows each stack with its slots, and the live records, as they are after one event. */
public final class StateReport {
  private final TraceState state;
  private final Narrator narrator;
  private final Consumer<String> out;

  private StateReport(Header header, Consumer<String> out) {
    this.out = out;
    state = new TraceState(header);
    narrator = new Narrator(state);
  }

  /** Reads a trace as far as an event, and passes on lines that are safe to print. */
  public static void print(TraceReader trace, long number, Consumer<String> out) {
    StateReport report = new StateReport(trace.header(), out);
    Step step = report.advance(trace, number);
    out.accept(trace.header().summary());
    out.accept(
        "After event %s (%s): %s"
            .formatted(number, step.kind(), report.narrator.tell(step.event())));
    report.state.stacks().forEach(report::printStack);
    report.printRecords();
  }

  private Step advance(TraceReader trace, long number) {
    for (Entry entry = trace.next(); entry != null; entry = trace.next()) {
      state.apply(entry);
      if (entry instanceof Step step && step.number() == number) {
        return step;
      }
    }
    throw new StowawayException(
        "%s has no event %s; choose one from 1 to %s"
            .formatted(trace.name(), number, trace.lastEvent()));
  }

  private void printStack(TraceState.Stack stack) {
    boolean inUse = state.isInUse(stack);
    String running = inUse && stack.thread() == state.tracks().runningThread() ? " (running)" : "";
    String name = inUse ? "Thread " + stack.thread() : "Suspended stack " + hex(stack.base());
    out.accept("");
    out.accept(state.ownerOf(stack).orElse(name) + running + ", innermost frame first:");
    for (int i = stack.frames().size() - 1; i >= 0; i--) {
      Note.Frame frame = stack.frames().get(i);
      printLevels(frame.pc());
      out.accept("      cfa " + hex(frame.cfa()) + ", " + slot(frame));
    }
    if (stack.cut()) {
      out.accept("  The frames further out were not recorded.");
    }
  }

  /** A library's inlined functions are left out. */
  private void printLevels(long pc) {
    List<Level> levels = state.levels(pc);
    for (Level level : levels.subList(0, Math.max(0, levels.size() - 1))) {
      if (level.isOwn()) {
        printLevel(narrator.subjects.named(level.function()) + " (inlined)", level.source());
      }
    }
    printLevel(
        narrator.function(pc), levels.isEmpty() ? null : levels.get(levels.size() - 1).source());
  }

  private void printLevel(String function, Note.@Nullable Source source) {
    out.accept(
        ("  " + function + "  " + Subjects.place(Optional.ofNullable(source))).stripTrailing());
  }

  private String slot(Note.Frame frame) {
    if (frame.slot() == 0) {
      return frame.value() == 0
          ? "no return address"
          : "return address in a register: " + word(frame.value());
    }
    return "slot " + hex(frame.slot()) + " holds " + word(frame.value());
  }

  private String word(long value) {
    return hex(value) + state.recordIn(value).map(record -> " (a record)").orElse("");
  }

  private void printRecords() {
    out.accept("");
    out.accept(state.records().isEmpty() ? "No live records." : "Live records, oldest first:");
    for (TraceState.LiveRecord record : state.records()) {
      out.accept(
          "  %s  %s exception %s%s"
              .formatted(
                  hex(record.address()),
                  record.caught() ? "caught" : "unwinding",
                  state.exceptions().label(record.exception()),
                  record.slot() == 0
                      ? ""
                      : ", slot "
                          + hex(record.slot())
                          + ", displaced "
                          + word(record.displaced())));
    }
  }
}

package dev.stowaway.simulator.fuzz;

import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.traces.format.Entry;
import dev.stowaway.traces.format.Header;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.format.TraceReader;
import dev.stowaway.traces.format.TraceWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Two traces whose lines are all well formed, in an order and with values that no run would give.
 * Mutating a trace's text seldom gets that far.
 *
 * <p>After a byte that says whether the binaries differ, and the two outcomes, each entry follows a
 * byte of the flags below, whose two highest bits choose the thread.
 */
final class EventsTarget implements FuzzTarget {
  private static final int NOTE = 1;
  private static final int NOT_IN_A = 2;
  private static final int NOT_IN_B = 4;

  /** A number for the event follows, so that others may be missing before it. */
  private static final int GAP = 8;

  /** The trace ends here, with no outcome. */
  private static final int CUT = 16 | 32;

  private static final int THREAD_SHIFT = 6;
  private static final int SEED_EVENTS = 12;

  /** The reference traces, cut into stretches. */
  @Override
  public List<byte[]> seeds(List<ElfImage> programs) throws IOException {
    List<byte[]> seeds = new ArrayList<>();
    for (Path reference : TraceUses.referenceTraces()) {
      try (TraceReader trace = TraceReader.open(reference)) {
        List<Entry> entries = new ArrayList<>();
        for (Entry entry = trace.next(); entry != null; entry = trace.next()) {
          entries.add(entry);
          if (entry instanceof Step step && step.number() % SEED_EVENTS == 0) {
            seeds.add(encode(entries));
            entries.clear();
          }
        }
      }
    }
    return seeds;
  }

  private static byte[] encode(List<Entry> entries) {
    RecordBytes out = new RecordBytes();
    out.put(0);
    out.write(Outcome.class, new Outcome.Exited(0));
    out.write(Outcome.class, new Outcome.Exited(0));
    for (Entry entry : entries) {
      if (entry instanceof Step step) {
        out.put(step.thread() << THREAD_SHIFT);
        out.write(Event.class, step.event());
      } else if (!(entry instanceof Note.Code code) || code.callSite() != null) {
        out.put(NOTE);
        out.write(Note.class, entry);
      }
    }
    return out.bytes();
  }

  @Override
  public void read(byte[] input, Judge judge) throws IOException {
    try (ScratchFile a = ScratchFile.unwritten(".jsonl");
        ScratchFile b = ScratchFile.unwritten(".jsonl")) {
      write(input, NOT_IN_A, a.path());
      write(input, NOT_IN_B, b.path());
      TraceUses.one(a.path(), judge);
      TraceUses.two(a.path(), b.path(), judge);
    }
  }

  private static void write(byte[] input, int excluded, Path file) throws IOException {
    ByteBuffer in = ByteBuffer.wrap(input);
    String binary = Integer.toString(RecordBytes.next(in) & excluded);
    Object first = RecordBytes.read(Outcome.class, in);
    Object second = RecordBytes.read(Outcome.class, in);
    Header header =
        new Header("lesson:x", binary, "arm64", List.of("x"), "ra-slot", Map.of(), 0, Map.of());
    try (TraceWriter trace =
        TraceWriter.create(file.toString(), Files.newOutputStream(file), header)) {
      long number = 0;
      while (in.hasRemaining()) {
        int flags = RecordBytes.next(in);
        long gap = (flags & GAP) == 0 ? 0 : Math.max(0, (long) RecordBytes.read(long.class, in));
        Object line = RecordBytes.read((flags & NOTE) == 0 ? Event.class : Note.class, in);
        if ((flags & excluded) != 0) {
          continue;
        } else if ((flags & CUT) == CUT) {
          return;
        }
        if (line instanceof Event event) {
          number = Math.max(number + 1, gap);
          trace.write(new Step(number, flags >> THREAD_SHIFT, event));
        } else {
          trace.write((Note) line);
        }
      }
      trace.finish((Outcome) (excluded == NOT_IN_A ? first : second));
    }
  }
}

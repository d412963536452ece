package dev.stowaway.traces.format;

import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.event.UnwindEvent;
import java.util.ArrayList;
import java.util.List;

/** Writes a small trace by hand, in which {@code f()} throws and {@code main} catches. */
public final class SampleTrace {
  public static final long IN_F = 0x1003;
  public static final long IN_MAIN = 0x2003;
  static final long PAD = 0x2080;

  public final List<Object> lines = new ArrayList<>();
  private String sha256 = "ab";
  private Outcome outcome = Samples.SUCCESS;

  public SampleTrace() {
    Note.Source source = new Note.Source("/src/a.cpp", 4, 3, List.of("void f() {", "  throw 1;"));
    List<Note.Action> actions =
        List.of(new Note.Action(1, List.of("i"), null), new Note.Action(2, List.of(), null));
    add(new Note.Code(IN_F, "_Z1fv", 0x1000, "a", source, List.of(), null, null, null, null, null));
    Note.CallSite site = new Note.CallSite(0x2000, 0x2004, PAD, actions);
    add(new Note.Code(IN_MAIN, "main", 0x2000, "a", null, List.of(), null, site, null, null, null));
  }

  public SampleTrace add(Object line) {
    lines.add(line);
    return this;
  }

  public SampleTrace throwing(long exception, String type) {
    return add(new UnwindEvent.Throw(exception, 0, IN_F, 0, type, UnwindEvent.Origin.CXX));
  }

  public SampleTrace cleanup(long exception) {
    return add(new UnwindEvent.Landing(exception, 0, IN_F, 0, 0x1080, 0));
  }

  public SampleTrace catching(long exception, long selector) {
    add(new UnwindEvent.Landing(exception, 0, IN_MAIN, 0, PAD, selector));
    return add(new UnwindEvent.BeginCatch(exception, 0, IN_MAIN, 0));
  }

  public SampleTrace ending(long exception) {
    add(new UnwindEvent.EndCatch(exception, 0, IN_MAIN));
    return add(new UnwindEvent.Release(exception, IN_MAIN));
  }

  public SampleTrace printing(String text) {
    return add(new MachineEvent.Output(1, text));
  }

  public SampleTrace switching(int from, int to) {
    return add(new MachineEvent.ThreadSwitch(from, to, MachineEvent.SwitchReason.YIELDED, 0));
  }

  public SampleTrace otherBinary() {
    sha256 = "cd";
    return this;
  }

  public SampleTrace outcome(Outcome end) {
    outcome = end;
    return this;
  }

  public TraceReader reader() {
    return Samples.reader(Samples.bytes("t", Samples.header(sha256, "ra-slot"), lines, outcome));
  }

  public TraceReader cutReader() {
    return Samples.reader(Samples.text(lines).replaceAll("\\{\"outcome.*\n", ""));
  }
}

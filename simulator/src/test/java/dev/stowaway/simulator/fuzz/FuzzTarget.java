package dev.stowaway.simulator.fuzz;

import dev.stowaway.abi.elf.ElfImage;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A parser, with what uses its results (docs/fuzzing.md). */
interface FuzzTarget {
  /** Inputs that it accepts whole. Those that stand for tables are cut from the programs. */
  List<byte[]> seeds(List<ElfImage> programs) throws IOException;

  /** Uses an input as the commands do. It may end with a named error. */
  void read(byte[] input, Judge judge) throws IOException;

  /** The targets, by the names that {@code scripts/fuzz} takes. */
  static Map<String, FuzzTarget> all() {
    Map<String, FuzzTarget> all = new LinkedHashMap<>();
    all.put("elf", new ElfTarget());
    all.put("loader", new LoaderTarget());
    all.put("cfi", new CfiTarget());
    all.put("registered", new RegisteredTarget());
    all.put("lsda", new LsdaTarget());
    all.put("ehabi", new EhabiTarget());
    all.put("type-info", new TypeInfoTarget());
    all.put("lines", new LinesTarget());
    all.put("inlined", new InlinedTarget());
    all.put("proposal", new ProposalTarget());
    all.put("schedule", new ScheduleTarget());
    all.put("packets", new PacketsTarget());
    all.put("names", new NamesTarget());
    all.put("trace", new TraceTarget());
    all.put("events", new EventsTarget());
    return all;
  }
}

package dev.stowaway.simulator.trace;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.simulator.run.Streams;
import dev.stowaway.traces.format.Entry;
import dev.stowaway.traces.format.Header;
import dev.stowaway.traces.format.TraceReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Records bundled programs for the tests. */
final class Traces {
  /** For a state that follows a run which has no file. */
  static final Header HEADER =
      new Header("program", "", "arm64", List.of(), "ra-slot", Map.of(), 0, Map.of());

  private Traces() {}

  static Path record(Path file, String name, Isa isa, long seed) {
    Program program = Program.locate(name, Optional.of(isa), Optional.empty());
    return record(file, program, RunSpec.of(program.binary()).withSeed(seed), Optional.empty());
  }

  static Path record(Path file, String name, Build build, String scheme) {
    Program program = Program.locate(Program.CORPUS + name, Optional.empty(), Optional.of(build));
    RunSpec spec = RunSpec.of(program.binary()).withScheme(SchemeChoice.builtin(scheme, Map.of()));
    return record(file, program, spec, Optional.of(build));
  }

  private static Path record(Path file, Program program, RunSpec spec, Optional<Build> build) {
    Streams streams = Streams.withInput(program.source().map(TestProgram::stdin).orElse(""));
    try (Recording recording =
        new Recording(file, program, new Recording.Extras(false, List.of(), build))) {
      Run.execute(spec, program.image(), streams, List.of(recording));
    }
    return file;
  }

  static List<Entry> entries(Path file) {
    List<Entry> entries = new ArrayList<>();
    try (TraceReader trace = TraceReader.open(file)) {
      for (Entry entry = trace.next(); entry != null; entry = trace.next()) {
        entries.add(entry);
      }
    }
    return entries;
  }
}

package dev.stowaway.simulator.benchmark;

import com.sun.jna.Platform;
import com.sun.jna.Structure;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.unicorn.NativeLibraries;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.Streams;
import dev.stowaway.simulator.trace.Recording;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Prints how a process grows over many runs in one JVM. Run by scripts/leak-benchmark. */
public final class Leaks {
  private static final int WARM_UP = 300;
  private static final int RUNS = 1000;

  /** glibc's {@code struct mallinfo2}. */
  @Structure.FieldOrder("fields")
  public static final class MallocInfo extends Structure implements Structure.ByValue {
    private static final int HBLKHD = 4;
    private static final int UORDBLKS = 7;

    public long[] fields = new long[10];

    long inUse() {
      return fields[HBLKHD] + fields[UORDBLKS];
    }
  }

  private record Usage(long malloc, long resident, long mappings, long descriptors) {
    static Usage now() throws IOException, InterruptedException {
      // Cleaners free native memory after a collection, and the JIT frees its own every 5 s.
      System.gc();
      Thread.sleep(6000);
      System.gc();
      var malloc = NativeLibraries.open(Platform.C_LIBRARY_NAME).getFunction("mallinfo2");
      String pages = Files.readString(Path.of("/proc/self/statm")).split(" ", -1)[1];
      try (Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
        return new Usage(
            ((MallocInfo) malloc.invoke(MallocInfo.class, new Object[0])).inUse(),
            Long.parseLong(pages) * 4096,
            Files.readAllLines(Path.of("/proc/self/maps")).size(),
            open.count());
      }
    }
  }

  private Leaks() {}

  /** Takes an ISA, a program, and how many thousands of runs to make. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    Program program = Program.locate(arguments[1], Isa.named(arguments[0]), Optional.empty());
    run(program, WARM_UP);
    Usage before = Usage.now();
    for (int thousand = 1; thousand <= Integer.parseInt(arguments[2]); thousand++) {
      run(program, RUNS);
      Usage after = Usage.now();
      System.out.printf(
          "%-8s %s, thousand %d: malloc %+d KiB, resident %+d KiB, %+d mappings, %+d descriptors%n",
          arguments[0],
          arguments[1],
          thousand,
          (after.malloc - before.malloc) / 1024,
          (after.resident - before.resident) / 1024,
          after.mappings - before.mappings,
          after.descriptors - before.descriptors);
      before = after;
    }
  }

  /** Every other run is recorded, which uses the disassembler too. */
  private static void run(Program program, int runs) {
    RunSpec spec = RunSpec.of(program.binary()).withTimeout(Duration.ofMinutes(1));
    for (int i = 0; i < runs; i++) {
      try (var recording = new Recording(Path.of("/dev/null"), program, Recording.Extras.NONE)) {
        List<Instrument> instruments = i % 2 == 0 ? List.of(recording) : List.of();
        var result = Run.execute(spec, program.image(), Streams.none(), instruments);
        if (result.status() != 0) {
          throw new IllegalStateException("a run ended with " + result.outcome());
        }
      }
    }
  }
}

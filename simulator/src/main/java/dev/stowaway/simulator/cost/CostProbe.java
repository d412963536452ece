package dev.stowaway.simulator.cost;

import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.programs.compile.CompilerDriver;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.simulator.monitor.Monitor;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.RunSummary;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.simulator.run.Streams;
import dev.stowaway.support.file.Resources;
import dev.stowaway.unwinder.record.Arena;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** Counts what schemes do in {@code cost_probe.cpp}, built as {@code g++ -O2 -static}. */
public final class CostProbe {
  private static final String NAME = "cost_probe";
  private static final String SECOND_THREAD = "second-thread";

  private final Path binary;
  private final ElfImage image;

  public CostProbe(Target target) {
    String source = Resources.text(CostProbe.class, NAME + ".cpp");
    binary = new CompilerDriver().compile(TestProgram.of(NAME, source), Build.standard(target));
    image = ElfImage.read(binary);
  }

  public Isa isa() {
    return image.isa();
  }

  public Costs measure(SchemeChoice scheme) {
    Map<Scenario, List<Sample>> samples = new EnumMap<>(Scenario.class);
    for (Scenario scenario : Scenario.values()) {
      run(scheme, scenario.key()).ifPresent(marks -> samples.put(scenario, marks.samples()));
    }
    if (scheme.runsInGuest()) {
      return new Costs(scheme, isa(), samples, OptionalLong.empty(), OptionalLong.empty());
    }
    long wordSize = isa().wordSize();
    OptionalLong perThread =
        run(scheme, SECOND_THREAD).stream()
            .mapToLong(marks -> marks.newWords() * wordSize)
            .findFirst();
    return new Costs(
        scheme, isa(), samples, perThread, OptionalLong.of(Arena.RECORD_WORDS * wordSize));
  }

  /** Runs one scenario. The result is empty if the run goes wrong under this scheme. */
  private Optional<Marks> run(SchemeChoice scheme, String scenario) {
    Monitor monitor = Monitor.windingDown(violation -> {});
    Marks marks = new Marks();
    RunSpec spec = RunSpec.of(binary).withScheme(scheme).withArguments(List.of(scenario));
    RunSummary result = Run.execute(spec, image, Streams.none(), List.of(monitor, marks));
    return result.status() == 0 && monitor.violations().isEmpty()
        ? Optional.of(marks)
        : Optional.empty();
  }
}

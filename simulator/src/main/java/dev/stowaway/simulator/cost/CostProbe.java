package dev.stowaway.simulator.cost;

import dev.stowaway.abi.Limits;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.programs.compile.CompileException;
import dev.stowaway.programs.compile.CompilerDriver;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.simulator.monitor.Monitor;
import dev.stowaway.simulator.run.Program;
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

  /** The probe makes its first measurement twice. */
  private static final int WARM_UPS = 1;

  private static final String SECOND_THREAD = "second-thread";

  private final TestProgram source =
      TestProgram.of(NAME, Resources.text(CostProbe.class, NAME + ".cpp"));
  private final Program plain;

  public CostProbe(Target target) {
    Build build = Build.standard(target);
    Path binary = new CompilerDriver().compile(source, build);
    plain =
        new Program(
            NAME,
            binary,
            ElfImage.read(binary),
            Optional.of(source),
            Optional.of(build),
            Optional.empty());
  }

  public Isa isa() {
    return plain.image().isa();
  }

  /** Whether a scheme exists for the probe's build. */
  public boolean suits(SchemeChoice scheme) {
    return scheme.supports(isa())
        && scheme.runtime().map(each -> each.supports(plain.build().orElseThrow())).orElse(true);
  }

  public Costs measure(SchemeChoice scheme) {
    try {
      return measure(scheme, plain.under(scheme, Limits.DEFAULT));
    } catch (CompileException doesNotLink) {
      return new Costs(
          scheme, isa(), Map.of(), OptionalLong.empty(), OptionalLong.empty(), Optional.empty());
    }
  }

  private Costs measure(SchemeChoice scheme, Program program) {
    Map<Scenario, List<Sample>> samples = new EnumMap<>(Scenario.class);
    for (Scenario scenario : Scenario.values()) {
      run(scheme, program, scenario.key())
          .ifPresent(marks -> samples.put(scenario, marks.samples()));
    }
    if (scheme.runsInGuest()) {
      return new Costs(
          scheme,
          isa(),
          samples,
          OptionalLong.empty(),
          OptionalLong.empty(),
          program.runtimeSize());
    }
    long wordSize = isa().wordSize();
    OptionalLong perThread =
        run(scheme, program, SECOND_THREAD).stream()
            .mapToLong(marks -> marks.newWords() * wordSize)
            .findFirst();
    return new Costs(
        scheme,
        isa(),
        samples,
        perThread,
        OptionalLong.of(Arena.RECORD_WORDS * wordSize),
        Optional.empty());
  }

  /** Runs one scenario. The result is empty if the run goes wrong under this scheme. */
  private static Optional<Marks> run(SchemeChoice scheme, Program program, String scenario) {
    Monitor monitor = Monitor.windingDown(violation -> {});
    Marks marks = new Marks(WARM_UPS);
    RunSpec spec = RunSpec.of(program.binary()).withScheme(scheme).withArguments(List.of(scenario));
    RunSummary result = Run.execute(spec, program.image(), Streams.none(), List.of(monitor, marks));
    return result.status() == 0 && monitor.violations().isEmpty()
        ? Optional.of(marks)
        : Optional.empty();
  }
}

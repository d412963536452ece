package dev.stowaway.simulator;

import static org.assertj.core.api.Assertions.fail;

import dev.stowaway.programs.compile.CompilerDriver;
import dev.stowaway.programs.compile.NativeRuntime;
import dev.stowaway.programs.compile.ReferenceRun;
import dev.stowaway.programs.generator.GeneratedProgram;
import dev.stowaway.programs.generator.Generator;
import dev.stowaway.programs.generator.Shrinker;
import dev.stowaway.programs.host.Execution;
import dev.stowaway.programs.source.Expectation;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.LinkageKind;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.programs.toolchain.Toolchain;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.RuntimeCounts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compares ra-slot with the same binary on its own runtime, for random programs, and also the
 * program linked with the native runtime and run outside the simulator. {@code
 * -Dstowaway.seeds=FIRST-LAST} chooses them, {@code -Dstowaway.batch=N} how many share a binary,
 * and {@code -Dstowaway.isas=A,B} the ISAs that take turns.
 */
@org.junit.jupiter.api.parallel.Execution(ExecutionMode.CONCURRENT)
class GeneratedProgramsTest {
  private static final List<Target> TARGETS =
      Stream.of(System.getProperty("stowaway.isas", "arm64,x86-64,arm").split(","))
          .map(Target::named)
          .toList();

  private static final int BATCH = Integer.getInteger("stowaway.batch", 2);

  /** Linking an empty runtime lets both binaries share one compilation of the program. */
  private static final NativeRuntime NO_RUNTIME =
      NativeRuntime.ofSource(TestProgram.of("none", ""));

  static Stream<Named<List<GeneratedProgram>>> batches() {
    String[] range = System.getProperty("stowaway.seeds", "1-16").split("-");
    long last = Long.parseLong(range[1]);
    return LongStream.iterate(Long.parseLong(range[0]), seed -> seed <= last, seed -> seed + BATCH)
        .mapToObj(first -> batch(first, Math.min(first + BATCH - 1, last)));
  }

  private static Named<List<GeneratedProgram>> batch(long first, long last) {
    return Named.of(
        "seeds %d-%d".formatted(first, last),
        LongStream.rangeClosed(first, last).mapToObj(Generator::generate).toList());
  }

  @ParameterizedTest
  @MethodSource("batches")
  void agreesWithItsOwnRuntime(List<GeneratedProgram> batch, @TempDir Path scratch)
      throws IOException {
    long seed = batch.get(0).seed();
    Build build = buildFor(seed);
    // Each binary is used once, so it is kept out of the user's cache.
    CompilerDriver driver = new CompilerDriver(scratch);
    Function<TestProgram, Optional<String>> compare =
        each -> disagreement(driver, each, build, seed);
    TestProgram all = GeneratedProgram.together(batch);
    if (compare.apply(all).isEmpty()) {
      return;
    }

    Predicate<GeneratedProgram> fails = each -> compare.apply(each.toTestProgram()).isPresent();
    TestProgram small =
        batch.stream()
            .filter(fails)
            .findFirst()
            .map(each -> Shrinker.shrink(each, fails).toTestProgram())
            .orElse(all);
    Path file = Files.writeString(Path.of("target", small.name() + ".cpp"), small.source());
    fail(
        "%s%nReproduce: stowaway run --seed %d --build %s %s",
        compare.apply(small).orElse("It failed only once."), seed, build, file.toAbsolutePath());
  }

  private static Build buildFor(long seed) {
    Target target = TARGETS.get((int) (seed / BATCH % TARGETS.size()));
    Random random = new Random(Long.hashCode(seed * 0x9e3779b97f4a7c15L));
    Build build =
        Build.standard(target)
            .withOptimisation(pick(random, List.of("-O0", "-O1", "-O2", "-O2", "-O3", "-Os")))
            .withLinkage(
                pick(random, Stream.of(LinkageKind.values()).filter(target::supports).toList()));
    List<Toolchain> toolchains =
        Stream.of(Toolchain.values()).filter(each -> each.supports(target)).toList();
    build = build.withToolchain(pick(random, toolchains));
    boolean signed = target == Target.ARM64 && random.nextInt(3) == 0;
    return signed ? build.withExtraFlags("-mbranch-protection=pac-ret") : build;
  }

  private static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static Optional<String> disagreement(
      CompilerDriver driver, TestProgram program, Build build, long seed) {
    NO_RUNTIME.prepare(build);
    Path binary = driver.compile(program, build, NO_RUNTIME);
    Execution oracle = ReferenceRun.run(binary, build, "");
    RunSpec spec = RunSpec.of(binary).withSeed(seed).withTimeout(Duration.ofMinutes(1));
    Captured run = Captured.run(spec, "");
    RuntimeCounts counts = run.statistics();
    boolean agrees =
        run.seen().equals(new Expectation(oracle.stdout(), oracle.status()))
            && run.warnings().isEmpty()
            && counts.stashes() == counts.restores()
            && counts.liveRecordsAtExit() == 0;
    if (!agrees) {
      return Optional.of("its own runtime: " + oracle + "\nra-slot: " + run);
    }
    return nativeRun(driver, program, build)
        .filter(linked -> !linked.equals(oracle))
        .map(linked -> "its own runtime: " + oracle + "\nnative: " + linked);
  }

  /** The native runtime needs libstdc++, and the output depends on no library. */
  private static Optional<Execution> nativeRun(
      CompilerDriver driver, TestProgram program, Build build) {
    Build linked =
        build.toolchain() == Toolchain.CLANG_LIBCXX ? build.withToolchain(Toolchain.CLANG) : build;
    if (!NativeRuntime.BUILTIN.supports(linked)) {
      return Optional.empty();
    }
    Path binary = driver.compile(program, linked, NativeRuntime.BUILTIN);
    return Optional.of(ReferenceRun.run(binary, linked, ""));
  }
}

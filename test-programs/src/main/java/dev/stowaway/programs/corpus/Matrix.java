package dev.stowaway.programs.corpus;

import dev.stowaway.programs.Choices;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.LinkageKind;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.programs.toolchain.Toolchain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Which builds of the corpus are tested. All tests use it, so they share the compiled binaries. */
public final class Matrix {
  private static final String PAC_RET = "-mbranch-protection=pac-ret";

  /** A program and one build of it. */
  public record Case(TestProgram program, Build build) {
    @Override
    public String toString() {
      return program + " " + build;
    }
  }

  private Matrix() {}

  /**
   * The matrix that the system property {@code stowaway.matrix} names, on the ISAs of {@code
   * stowaway.isas}.
   */
  public static List<Case> selected() {
    String name = System.getProperty("stowaway.matrix", "standard");
    boolean full = Choices.find(List.of("standard", "full"), "matrix", name).equals("full");
    String isas = System.getProperty("stowaway.isas", "");
    List<Target> targets =
        isas.isEmpty()
            ? List.of(Target.values())
            : Stream.of(isas.split(",")).map(Target::named).toList();
    return (full ? full() : standard())
        .stream().filter(each -> targets.contains(each.build().target())).toList();
  }

  /**
   * Each program's default build on every ISA. The 64-bit ones add -O0, and one of the variations.
   */
  public static List<Case> standard() {
    return cases(program -> Stream.concat(plain(program), variation(program)));
  }

  /** Each program with every ISA, toolchain, level and linkage, with and without pac-ret. */
  public static List<Case> full() {
    List<Build> builds = new ArrayList<>();
    for (Target target : Target.values()) {
      for (Toolchain toolchain : Toolchain.values()) {
        for (String level : List.of("-O0", "-O2", "-Os")) {
          for (LinkageKind linkage : LinkageKind.values()) {
            Build build = new Build(target, toolchain, level, linkage, List.of());
            builds.add(build);
            signed(build).forEach(builds::add);
          }
        }
      }
    }
    return cases(program -> builds.stream());
  }

  private static List<Case> cases(Function<TestProgram, Stream<Build>> builds) {
    return Corpus.programs().stream()
        .flatMap(
            program ->
                builds
                    .apply(program)
                    .filter(program::appliesTo)
                    .map(program::effective)
                    .distinct()
                    .map(build -> new Case(program.on(build.target()), build)))
        .toList();
  }

  private static Stream<Build> defaults(TestProgram program) {
    return Arrays.stream(Target.values()).flatMap(target -> program.defaultBuild(target).stream());
  }

  private static Stream<Build> plain(TestProgram program) {
    return defaults(program)
        .flatMap(
            build ->
                build.target().isEhabi()
                    ? Stream.of(build)
                    : Stream.of(build.withOptimisation("-O0"), build));
  }

  /** The program's name picks the variation, so a new program changes no other's build. */
  private static Stream<Build> variation(TestProgram program) {
    List<Build> plain = plain(program).map(program::effective).toList();
    List<Build> choices =
        defaults(program)
            .filter(build -> !build.target().isEhabi())
            .flatMap(Matrix::variations)
            .filter(build -> program.appliesTo(build) && !plain.contains(program.effective(build)))
            .toList();
    return choices.isEmpty()
        ? Stream.empty()
        : Stream.of(choices.get(Math.floorMod(program.name().hashCode(), choices.size())));
  }

  private static Stream<Build> variations(Build build) {
    Build libcxx = build.withToolchain(Toolchain.CLANG_LIBCXX);
    return Stream.concat(
        signed(build),
        Stream.of(
            build.withToolchain(Toolchain.CLANG),
            libcxx,
            libcxx.withOptimisation("-O0").withLinkage(LinkageKind.DYNAMIC),
            build.withOptimisation("-Os"),
            build.withLinkage(LinkageKind.DYNAMIC),
            build.withLinkage(LinkageKind.STATIC_PIE)));
  }

  private static Stream<Build> signed(Build build) {
    return build.target() == Target.ARM64
        ? Stream.of(build.withExtraFlags(PAC_RET))
        : Stream.empty();
  }
}

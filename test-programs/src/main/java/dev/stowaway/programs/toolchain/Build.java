package dev.stowaway.programs.toolchain;

import dev.stowaway.programs.ProgramException;
import java.util.ArrayList;
import java.util.List;

/**
 * One way to compile a program.
 *
 * @param optimisation a flag such as {@code -O2}; a level in the program's own flags overrides it
 * @param extraFlags further options, from the same list as {@code // flags:}
 */
public record Build(
    Target target,
    Toolchain toolchain,
    String optimisation,
    LinkageKind linkage,
    List<String> extraFlags) {
  private static final int FIXED_FIELDS = 4;

  public Build {
    if (!Flags.isOptimisation(optimisation)) {
      throw new ProgramException(
          "unknown optimisation level '%s'; use -O0 to -O3, -Os, -Oz or -Og"
              .formatted(optimisation));
    }
    extraFlags = Flags.checked(extraFlags);
  }

  /** What {@code g++ -O2 -static} makes. */
  public static Build standard(Target target) {
    return new Build(target, Toolchain.GCC, "-O2", LinkageKind.STATIC, List.of());
  }

  /** The inverse of {@link #label}. */
  public static Build parse(String label) {
    List<String> fields = List.of(label.split(",", -1));
    if (fields.size() < FIXED_FIELDS) {
      throw new ProgramException(
          "'%s' is not a build; write ISA,TOOLCHAIN,LEVEL,LINKAGE[,FLAG...], as in %s"
              .formatted(label, standard(Target.ARM64)));
    }
    return new Build(
        Target.named(fields.get(0)),
        Toolchain.named(fields.get(1)),
        "-" + fields.get(2),
        LinkageKind.named(fields.get(3)),
        fields.subList(FIXED_FIELDS, fields.size()));
  }

  /** One shell word, such as {@code arm64,gcc,O2,static,-mbranch-protection=pac-ret}. */
  public String label() {
    List<String> fields = new ArrayList<>();
    fields.add("%s,%s,%s,%s".formatted(target, toolchain, optimisation.substring(1), linkage));
    fields.addAll(extraFlags);
    return String.join(",", fields);
  }

  public Build withToolchain(Toolchain other) {
    return new Build(target, other, optimisation, linkage, extraFlags);
  }

  public Build withOptimisation(String other) {
    return new Build(target, toolchain, other, linkage, extraFlags);
  }

  public Build withLinkage(LinkageKind other) {
    return new Build(target, toolchain, optimisation, other, extraFlags);
  }

  public Build withExtraFlags(String... others) {
    return new Build(target, toolchain, optimisation, linkage, List.of(others));
  }

  @Override
  public String toString() {
    return label();
  }
}

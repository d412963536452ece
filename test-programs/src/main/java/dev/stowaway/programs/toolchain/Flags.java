package dev.stowaway.programs.toolchain;

import dev.stowaway.programs.ProgramException;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The compiler options that a source file may ask for. Sources come from strangers, so this is a
 * list of what is allowed, and nothing on it names a file or a program.
 */
public final class Flags {
  private static final Pattern OPTIMISATION = Pattern.compile("-O([0-3szg]|fast)?");

  /** Each may be written {@code -fNAME} or {@code -fno-NAME}. */
  private static final String SWITCHES =
      """
      exceptions non-call-exceptions delete-dead-exceptions enforce-eh-specs rtti unwind-tables
      asynchronous-unwind-tables dwarf2-cfi-asm omit-frame-pointer optimize-sibling-calls inline
      inline-functions shrink-wrap reorder-blocks-and-partition function-sections data-sections
      stack-protector stack-protector-strong stack-protector-all stack-clash-protection pic PIC pie
      PIE plt lto coroutines builtin strict-aliasing wrapv trapv fast-math unroll-loops
      tree-vectorize elide-constructors threadsafe-statics sized-deallocation aligned-new permissive
      instrument-functions defer-pop ipa-ra signed-char unsigned-char split-stack""";

  /** Each may be written {@code -mNAME} or {@code -mno-NAME}. */
  private static final String MACHINE_SWITCHES =
      """
      red-zone omit-leaf-frame-pointer accumulate-outgoing-args push-args stackrealign outline
      outline-atomics general-regs-only strict-align thumb arm""";

  private static final Pattern ALLOWED =
      Pattern.compile(
          String.join(
              "|",
              OPTIMISATION.pattern(),
              "-f(no-)?(" + SWITCHES.replaceAll("\\s+", "|") + ")",
              "-m(no-)?(" + MACHINE_SWITCHES.replaceAll("\\s+", "|") + ")",
              "-f(cf-protection|visibility|tls-model)=[a-z-]+",
              "-ffixed-[a-z0-9]+",
              "-m(arch|cpu|tune|cmodel|fpu|branch-protection)=[a-z0-9.+-]+",
              "-std=(c|gnu)\\+\\+[0-9a-z]{2}",
              "-[DU][A-Za-z_]\\w*(=[\\w.+-]*)?",
              // No comma, so no -Wl, -Wa or -Wp.
              "-W[a-z][a-z0-9+=-]+",
              "-g[0-3]?|-gdwarf-[45]|-w|-pedantic|-pthread"));

  private Flags() {}

  public static boolean isOptimisation(String flag) {
    return OPTIMISATION.matcher(flag).matches();
  }

  public static List<String> checked(List<String> flags) {
    for (String flag : flags) {
      if (!ALLOWED.matcher(flag).matches()) {
        throw new ProgramException(
            "'%s' is not an allowed code-generation option (see docs/test-programs.md); remove it, or compile the program yourself and give the binary"
                .formatted(flag));
      }
    }
    return List.copyOf(flags);
  }
}

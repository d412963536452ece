package dev.stowaway.simulator.cost;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.disassembly.DisassemblyLine;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a stretch of instructions holds, as its disassembly says.
 *
 * @param pushed the bytes by which it lowers the stack pointer, whether or not it raises it again
 */
record BlockContents(int instructions, int atomicOperations, int threadPointerReads, long pushed) {
  /** A loop of exclusive accesses counts once for each attempt to store. */
  private static final Pattern ATOMIC =
      Pattern.compile("lock .*|xchg.*\\(.*|(stl?x[rp]|strex|stlex)\\w* .*");

  /** The word at %fs:0x28 is the stack protector's, and is the same in every thread. */
  private static final Pattern THREAD_POINTER =
      Pattern.compile(
          ".*%fs:(?!0x28\\b).*|rdfsbase .*|mrs \\w+, tpidr(ro)?_el0|mrc\\w* p15, #0, \\w+, c13, c0, #[23]");

  /** ARMv8.1's atomics are newer than the disassembler, which gives their encodings. */
  private static final Pattern UNDECODED = Pattern.compile("\\.inst (0x\\p{XDigit}{8})");

  private static final Pattern LOWERS_BY_CONSTANT =
      Pattern.compile(
          "st.*\\[sp, #-(?<indexed>\\w+)]!|sub\\S* sp, (sp, )?#(?<arm>\\w+)(?<shifted>, lsl #12)?|subq? \\$(?<x86>\\w+),%rsp");

  private static final Pattern PUSH = Pattern.compile("(v?push)\\S* (.*)");
  private static final int SHIFT = 12;

  static BlockContents of(Isa isa, List<DisassemblyLine> lines) {
    List<String> texts = lines.stream().map(DisassemblyLine::text).toList();
    return new BlockContents(
        texts.size(),
        (int) texts.stream().filter(text -> isAtomic(isa, text)).count(),
        (int) texts.stream().filter(THREAD_POINTER.asMatchPredicate()).count(),
        texts.stream().mapToLong(text -> pushedBy(isa, text)).sum());
  }

  private static boolean isAtomic(Isa isa, String text) {
    Matcher undecoded = UNDECODED.matcher(text);
    if (isa != Isa.ARM64 || !undecoded.matches()) {
      return ATOMIC.matcher(text).matches();
    }
    long word = Long.decode(undecoded.group(1));
    boolean compareAndSwap = (word & 0x3fa07c00) == 0x08a07c00;
    boolean compareAndSwapPair = (word & 0xbfa07c00L) == 0x08207c00;
    // LDAPR shares the encodings of LDADD, SWP and their like, and only loads.
    boolean modifies = (word & 0x3f200c00) == 0x38200000 && (word & 0xf000) != 0xc000;
    return compareAndSwap || compareAndSwapPair || modifies;
  }

  private static long pushedBy(Isa isa, String text) {
    Matcher push = PUSH.matcher(text);
    if (push.matches()) {
      int registers = isa == Isa.X86_64 ? 1 : push.group(2).split(",", -1).length;
      return (long) registers * (push.group(2).startsWith("{d") ? Double.BYTES : isa.wordSize());
    }
    Matcher constant = LOWERS_BY_CONSTANT.matcher(text);
    if (!constant.matches()) {
      return 0;
    }
    String amount =
        Stream.of("indexed", "arm", "x86")
            .map(constant::group)
            .filter(Objects::nonNull)
            .findFirst()
            .orElseThrow();
    // x86 code may subtract a negative number, since -128 fits in a byte and 128 does not.
    long bytes =
        amount.startsWith("0x")
            ? Long.parseUnsignedLong(amount.substring(2), 16)
            : Long.parseLong(amount);
    return Math.max(bytes, 0) << (constant.group("shifted") == null ? 0 : SHIFT);
  }
}

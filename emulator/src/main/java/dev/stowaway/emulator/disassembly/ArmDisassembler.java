package dev.stowaway.emulator.disassembly;

import capstone.Capstone;
import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.isa.Arm;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Disassembles A32 and T32 with Capstone 4. Literal pools are shown as words. */
final class ArmDisassembler implements Disassembler {
  private static final int WORD = Integer.BYTES;

  /** The size of an IT instruction and the four that it can make conditional. */
  private static final int LONGEST_IT_BLOCK = Short.BYTES + 4 * WORD;

  private static final String CONDITION = "(?:eq|ne|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?";
  private static final Pattern BRANCH =
      Pattern.compile("(?:b|bl|blx|cbn?z)" + CONDITION + "(?:\\.w)? (?:r\\d, )?#(\\w+)");
  private static final Pattern LITERAL_LOAD =
      Pattern.compile("v?ldr" + CONDITION + "(?:\\.w)? (\\w+), \\[pc(?:, #(-?\\w+))?]");
  private static final Pattern IT = Pattern.compile("it[te]{0,3}");

  private final boolean thumbOnly;
  private final Capstone arm;
  private final Capstone thumb;

  ArmDisassembler(boolean microcontroller) {
    thumbOnly = microcontroller;
    int profile = microcontroller ? Capstone.CS_MODE_MCLASS : 0;
    arm = Arm64Disassembler.open(Capstone.CS_ARCH_ARM, Capstone.CS_MODE_ARM);
    thumb = Arm64Disassembler.open(Capstone.CS_ARCH_ARM, Capstone.CS_MODE_THUMB | profile);
  }

  @Override
  public List<DisassemblyLine> disassemble(byte[] code, long pointer) {
    boolean isThumb = thumbOnly || (pointer & Arm.THUMB_BIT) != 0;
    return new Listing(code, pointer & ~Arm.THUMB_BIT, isThumb).read();
  }

  private final class Listing {
    private final byte[] code;
    private final long start;
    private final boolean isThumb;
    private final List<DisassemblyLine> lines = new ArrayList<>();

    /** The addresses that earlier instructions load constants from. */
    private final Set<Long> literals = new HashSet<>();

    private int offset;

    Listing(byte[] code, long start, boolean isThumb) {
      this.code = code;
      this.start = start;
      this.isThumb = isThumb;
    }

    List<DisassemblyLine> read() {
      while (offset < code.length) {
        int left = code.length - offset;
        int shortest = isThumb ? Short.BYTES : WORD;
        if (left >= WORD && literals.contains(start + offset)) {
          addData(".word 0x%08x", WORD);
        } else if (left < shortest) {
          addData(".byte 0x%02x", 1);
        } else if (!decode()) {
          addData(isThumb ? ".inst 0x%04x" : ".inst 0x%08x", shortest);
        }
      }
      return lines;
    }

    /** Capstone knows the conditions of an IT block only while it decodes the whole of it. */
    private boolean decode() {
      int end = Math.min(code.length, offset + LONGEST_IT_BLOCK);
      byte[] window = Arrays.copyOfRange(code, offset, end);
      var decoded = (isThumb ? thumb : arm).disasm(window, start + offset);
      if (decoded.length == 0) {
        return false;
      }
      String first = decoded[0].getMnemonic();
      int count = IT.matcher(first).matches() ? first.length() : 1;
      for (var each : Arrays.copyOf(decoded, Math.min(count, decoded.length))) {
        add((each.getMnemonic() + " " + each.getOpStr()).strip(), each.getSize());
      }
      return true;
    }

    private void addData(String format, int size) {
      add(format.formatted(Cursor.of("code", code, WORD).at(offset).unsigned(size)), size);
    }

    private void add(String text, int size) {
      long here = start + offset;
      Matcher load = LITERAL_LOAD.matcher(text);
      if (load.matches()) {
        // The PC reads as two instructions ahead, rounded down to a word.
        long base = (here + (isThumb ? WORD : 2 * WORD)) & -WORD;
        long literal = base + (load.group(2) == null ? 0 : Long.decode(load.group(2)));
        literals.add(literal);
        if (load.group(1).startsWith("d")) {
          literals.add(literal + WORD);
        }
      }
      Matcher branch = BRANCH.matcher(text);
      OptionalLong target =
          branch.matches() ? OptionalLong.of(Long.decode(branch.group(1))) : OptionalLong.empty();
      lines.add(new DisassemblyLine(here, size, text, target));
      offset += size;
    }
  }

  @Override
  public void close() {
    arm.close();
    thumb.close();
  }
}

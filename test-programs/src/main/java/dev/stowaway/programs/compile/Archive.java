package dev.stowaway.programs.compile;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.stowaway.programs.Choices;
import dev.stowaway.programs.ProgramException;
import dev.stowaway.programs.toolchain.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** A static library in the format of ar(5), and the target of its objects. */
final class Archive {
  /** The linker would take any other file for a script, and a thin archive names other files. */
  private static final String MAGIC = "!<arch>\n";

  private static final int MAX_MEBIBYTES = 64;
  private static final int HEADER_SIZE = 60;
  private static final int SIZE_FIELD = 48;
  private static final int SIZE_DIGITS = 10;

  private static final String ELF_MAGIC = "\177ELF";
  private static final int E_MACHINE = 18;
  private static final int EM_ARM = 40;
  private static final int EM_X86_64 = 62;
  private static final int EM_AARCH64 = 183;

  /**
   * Tag_CPU_arch with any value, then Tag_CPU_arch_profile with 'M' (Addenda to the ABI for the Arm
   * Architecture, 3.3.5.2).
   */
  private static final Pattern M_PROFILE = Pattern.compile("(?s)aeabi\0.{5,40}?\6.\7M");

  private final byte[] bytes;
  private final Target target;

  private Archive(byte[] bytes, Target target) {
    this.bytes = bytes;
    this.target = target;
  }

  static Archive read(Path file) {
    byte[] bytes = content(file);
    String text = new String(bytes, ISO_8859_1);
    if (!text.startsWith(MAGIC)) {
      throw new ProgramException(
          file + " is not a static library that holds its objects; make it with 'ar rcs'");
    }
    List<Target> targets =
        members(file, text).stream()
            .filter(member -> member.startsWith(ELF_MAGIC) && member.length() > E_MACHINE + 1)
            .map(member -> targetOf(file, member))
            .distinct()
            .toList();
    if (targets.size() != 1) {
      throw new ProgramException(
          "%s holds %s; make it again from the ELF objects for one ISA"
              .formatted(file, targets.isEmpty() ? "no ELF object" : "objects for " + targets));
    }
    return new Archive(bytes, targets.get(0));
  }

  byte[] bytes() {
    return bytes.clone();
  }

  Target target() {
    return target;
  }

  private static List<String> members(Path file, String text) {
    List<String> members = new ArrayList<>();
    for (int header = MAGIC.length(); header < text.length(); ) {
      int start = header + HEADER_SIZE;
      String size =
          start > text.length()
              ? ""
              : text.substring(header + SIZE_FIELD, header + SIZE_FIELD + SIZE_DIGITS).strip();
      if (!size.matches("\\d+") || Long.parseLong(size) > text.length() - start) {
        throw new ProgramException(file + " is damaged or cut short; make it again with 'ar rcs'");
      }
      int end = start + Integer.parseInt(size);
      members.add(text.substring(start, end));
      header = end + end % 2;
    }
    return members;
  }

  private static Target targetOf(Path file, String object) {
    return switch (object.charAt(E_MACHINE) | object.charAt(E_MACHINE + 1) << 8) {
      case EM_AARCH64 -> Target.ARM64;
      case EM_X86_64 -> Target.X86_64;
      case EM_ARM -> M_PROFILE.matcher(object).find() ? Target.CORTEX_M : Target.ARM;
      default ->
          throw new ProgramException(
              "%s is for another ISA; build it for %s"
                  .formatted(file, Choices.list(List.of(Target.values()))));
    };
  }

  private static byte[] content(Path file) {
    if (!Files.isRegularFile(file)) {
      throw new ProgramException(file + " is not a file; check the path");
    }
    try {
      if (Files.size(file) > MAX_MEBIBYTES << 20) {
        throw new ProgramException(
            "%s is larger than %d MiB; make it smaller".formatted(file, MAX_MEBIBYTES));
      }
      return Files.readAllBytes(file);
    } catch (IOException e) {
      throw new ProgramException("cannot read %s; check its permissions".formatted(file), e);
    }
  }
}

package dev.stowaway.abi.cfi;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.frame.EncodedPointer;
import java.util.Optional;

/**
 * A common information entry: what several functions' entries share (DWARF 5, section 6.4.1).
 *
 * @param instructions those that set up the first row; read it through a copy
 */
record Cie(
    long codeAlignment,
    long dataAlignment,
    int returnAddressColumn,
    Augmentation augmentation,
    Cursor instructions) {
  private static final int MAX_AUGMENTATION_LETTERS = 16;

  /**
   * What .eh_frame adds to DWARF's entry (Linux Standard Base, "Exception Frames").
   *
   * @param sized whether each FDE has augmentation data, led by its length
   * @param keyB whether return addresses are signed with ARM64's second key
   */
  record Augmentation(
      boolean sized,
      PointerEncoding addressEncoding,
      PointerEncoding lsdaEncoding,
      Optional<EncodedPointer> personality,
      boolean signalFrame,
      boolean keyB) {

    static Augmentation read(String letters, Cursor in) {
      boolean sized = letters.startsWith("z");
      Cursor data = in.take(sized ? in.uleb() : 0);
      PointerEncoding addresses = PointerEncoding.ABSOLUTE;
      PointerEncoding lsda = PointerEncoding.OMITTED;
      Optional<EncodedPointer> personality = Optional.empty();
      for (int i = sized ? 1 : 0; i < letters.length(); i++) {
        switch (letters.charAt(i)) {
          case 'R' -> addresses = PointerEncoding.read(data);
          case 'L' -> lsda = PointerEncoding.read(data);
          case 'P' -> personality = optionalPointer(PointerEncoding.read(data), data, 0);
          case 'S', 'B', 'G' -> {} // These have no data. G marks a frame with memory tags.
          default -> throw in.malformed("unknown augmentation letter " + hex(letters.charAt(i)));
        }
      }
      return new Augmentation(
          sized, addresses, lsda, personality, letters.contains("S"), letters.contains("B"));
    }
  }

  /** Reads the fields that follow the length and the id. */
  static Cie read(Cursor in) {
    int version = in.u8();
    if (version != 1 && version != 3 && version != 4) {
      throw in.malformed("unknown CIE version " + version);
    }
    String letters = in.copy().take(Math.min(in.remaining(), MAX_AUGMENTATION_LETTERS)).string();
    in.skip(letters.length() + 1L);
    if (version == 4 && (in.u8() != in.wordSize() || in.u8() != 0)) {
      throw in.malformed("a CIE has another address size than the file, or segments");
    }
    long codeAlignment = in.uleb();
    long dataAlignment = in.sleb();
    int returnAddress = version == 1 ? in.u8() : InstructionReader.register(in);
    return new Cie(codeAlignment, dataAlignment, returnAddress, Augmentation.read(letters, in), in);
  }

  static Optional<EncodedPointer> optionalPointer(
      PointerEncoding encoding, Cursor in, long function) {
    return encoding.omitted()
        ? Optional.empty()
        : Optional.of(encoding.pointer(in, function)).filter(pointer -> pointer.address() != 0);
  }
}

package dev.stowaway.traces.format;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Context that lets a reader do without the program. Notes have no numbers, and verification does
 * not compare them. Names are mangled, and an address that is not known is 0.
 */
public sealed interface Note extends Entry {
  /**
   * A change to one stack, on which {@code thread} now runs. Frames count from the outermost, so
   * calls and returns leave the other frames' numbers alone.
   *
   * @param base names the stack: the CFA of its outermost frame
   * @param depth how many frames the stack has now; 0 says to forget it
   * @param first the number of the first of the {@code frames}, which replace or extend the old
   * @param cut true if the stack is so deep that its outer frames are left out
   */
  record Stack(
      int thread, long base, int depth, int first, List<Frame> frames, @Nullable Boolean cut)
      implements Note {}

  /**
   * What is known about one code address. It comes once, before the first line that has it as a
   * {@code pc} or a landing pad, and again only if other code has been loaded there.
   *
   * @param function empty if no symbol covers the address
   * @param object the program or library that holds it
   * @param disassembly the instructions around it
   * @param callSite the entry of the function's exception table that covers it
   * @param inlined the inlined calls that it lies in, the innermost first. {@code source} is a line
   *     of the first, and {@code function} holds the last.
   * @param noexcept present at a call that an exception may leave only for a {@code catch} of this
   *     frame. It names the function that forbids more, and is empty if the source does not show
   *     it.
   * @param removedHandler a {@code catch} that guards this call in the source, if the table has
   *     none
   */
  record Code(
      long address,
      String function,
      long functionStart,
      String object,
      @Nullable Source source,
      List<Instruction> disassembly,
      @Nullable Row row,
      @Nullable CallSite callSite,
      @Nullable List<Inlined> inlined,
      @Nullable String noexcept,
      @Nullable Clause removedHandler)
      implements Note {}

  /**
   * What a new exception holds. The next event throws it, or rethrows one that no throw has made.
   *
   * @param message what its {@code what()} returns, or the string that is thrown
   * @param value the integer that is thrown, in decimal
   * @param nested the exception that its base {@code std::nested_exception} holds
   */
  record Thrown(long exception, @Nullable String message, @Nullable String value, long nested)
      implements Note {}

  /** The direct bases of a thrown class, or of one of its bases. It comes once. */
  record Bases(String type, List<Base> bases) implements Note {}

  /** The landing pad that an exception has entered calls a destructor, or begins an inlined one. */
  record Destructor(long exception, long pc, String function) implements Note {}

  /** An exception has ended with no {@code release}: its last {@code exception_ptr} has gone. */
  record Freed(long exception) implements Note {}

  /**
   * The words that a scheme has put records into and that are no frame's slot, such as a
   * thread-local one, with what they hold from now on. If there are very many, only the newest are
   * listed.
   */
  record Borrowed(List<Word> words) implements Note {}

  /** A shared library that the run read, by the path that the guest asked for. */
  record Library(String path, String sha256) implements Note {}

  /** A folder in which the run looked for shared libraries, by the path that the guest gave. */
  record LibraryFolder(String path) implements Note {}

  /**
   * A file of the host that the guest came upon, as it was before the run.
   *
   * @param mode its type and permissions, as in {@code st_mode}
   * @param size of a regular file
   * @param target of a symbolic link
   */
  record File(String path, int mode, long size, String target) implements Note {}

  /** The hash of such a file, if the guest used what it held before the run. */
  record Contents(String path, String sha256) implements Note {}

  /** The next piece, in Base64, of the embedded file that has this hash. */
  record Embedded(String sha256, String data) implements Note {}

  /**
   * One frame.
   *
   * @param pc within the call that the frame is making, or else its next instruction
   * @param slot where the return address is kept; 0 while it is in a register
   * @param value what is there now: a return address, or a record in its place
   * @param saved the caller's registers that this frame keeps in memory, apart from the slot
   */
  record Frame(long pc, long cfa, long stackPointer, long slot, long value, List<Saved> saved) {}

  /**
   * A copy of a function in the code of another.
   *
   * @param call the line of that other function
   */
  record Inlined(String function, @Nullable Source call) {}

  /** Where a {@code catch} stands in the source. */
  record Clause(String function, String file, int line) {}

  /**
   * A base class.
   *
   * @param hidden whether it is private or protected
   */
  record Base(String type, boolean hidden) {}

  /** A word of memory. */
  record Word(long address, long value) {}

  /** A register in a frame. */
  record Saved(String register, long address, long value) {}

  /**
   * A place in the source.
   *
   * @param text the lines from {@code firstLine} on; none if the file could not or may not be read
   */
  record Source(String file, int line, int firstLine, List<String> text) {}

  /**
   * One disassembled instruction of {@code size} bytes.
   *
   * @param callee the function that it calls or jumps to; otherwise empty
   */
  record Instruction(long address, int size, String text, String callee) {}

  /**
   * A row of the call-frame table, such as {@code sp+32} and {@code [CFA-24]}.
   *
   * @param rules by register name
   */
  record Row(long start, long end, String cfa, Map<String, String> rules, boolean signed) {}

  /** A call-site entry with its chain of actions. A landing pad without actions is a cleanup. */
  record CallSite(long start, long end, long landingPad, List<Action> actions) {}

  /**
   * An action entry.
   *
   * @param selector 0 for a cleanup, positive for a handler, negative for a specification
   * @param types a handler's type (none for {@code catch (...)}), or those a specification allows
   */
  record Action(long selector, List<String> types, @Nullable Clause clause) {}
}

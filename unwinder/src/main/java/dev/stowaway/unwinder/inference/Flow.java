package dev.stowaway.unwinder.inference;

/**
 * Where control goes after an instruction.
 *
 * @param length of the instruction, in bytes
 * @param target of a direct branch or call, as a code pointer; otherwise 0
 */
record Flow(Kind kind, int length, long target) {
  enum Kind {
    NEXT,
    /** To the target, or to the next instruction. */
    BRANCH,
    JUMP,
    CALL,
    /** To the value that the instruction has left in the program counter. */
    RETURN,
    /** The same, by an instruction that also serves for jump tables and tail calls. */
    COMPUTED,
    /** To another function, through a linkage table. */
    TAIL_CALL,
    /** Nowhere: the instruction traps, or cannot be decoded. */
    TRAP,
    /** Nothing has run. The path has assumed a condition, and its opposite needs a path too. */
    FORK
  }

  static Flow of(Kind kind, int length) {
    return new Flow(kind, length, 0);
  }
}

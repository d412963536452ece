package dev.stowaway.programs.compile;

import dev.stowaway.programs.ProgramException;

/** The compiler or the linker refused a program. The message ends with what it said. */
public final class CompileException extends ProgramException {
  private static final long serialVersionUID = 1;

  CompileException(String message) {
    super(message);
  }
}

package dev.stowaway.abi.isa;

import java.util.Map;
import org.apiguardian.api.API;

/**
 * The registers that unwind tables can speak of, by DWARF number.
 *
 * @param names every register that an unwinder follows: the integer ones, and the floating-point
 *     ones that are callee-saved
 * @param stackPointer the number of the stack pointer
 * @param framePointer the number of the frame pointer, in code that keeps one
 * @param programCounter a pseudo-register where DWARF has no number for it
 * @param firstDouble the floating-point registers have this number and those above it
 */
@API(status = API.Status.STABLE)
public record RegisterFile(
    Map<Integer, String> names,
    int stackPointer,
    int framePointer,
    int programCounter,
    int firstDouble) {

  /** The name that an assembler gives a register. */
  public String name(int register) {
    String name = names.get(register);
    return name != null ? name : "r" + register;
  }
}

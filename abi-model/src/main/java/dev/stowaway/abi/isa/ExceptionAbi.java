package dev.stowaway.abi.isa;

/** The standard that an ISA's unwind tables, exception headers and entry points follow. */
public enum ExceptionAbi {
  /** The Itanium C++ ABI, with DWARF call-frame information. */
  ITANIUM,
  /** The Exception Handling ABI for the Arm Architecture. */
  EHABI
}

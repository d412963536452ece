package dev.stowaway.abi.isa;

import org.apiguardian.api.API;

/** The standard that an ISA's unwind tables, exception headers and entry points follow. */
@API(status = API.Status.STABLE)
public enum ExceptionAbi {
  /** The Itanium C++ ABI, with DWARF call-frame information. */
  ITANIUM,
  /** The Exception Handling ABI for the Arm Architecture. */
  EHABI
}

package dev.stowaway.emulator.cortexm;

import static dev.stowaway.abi.isa.CortexMException.BUS_FAULT;
import static dev.stowaway.abi.isa.CortexMException.DEBUG_MONITOR;
import static dev.stowaway.abi.isa.CortexMException.MEM_MANAGE;
import static dev.stowaway.abi.isa.CortexMException.USAGE_FAULT;

/** The causes of faults (Armv7-M ARM, B1.5.14), with the signal that each would be on Linux. */
enum Fault {
  IACCVIOL(MEM_MANAGE, 1, Fault.SIGSEGV),
  IBUSERR(BUS_FAULT, 1 << 8, Fault.SIGSEGV),
  /** With BFARVALID. */
  PRECISERR(BUS_FAULT, 1 << 9 | 1 << 15, Fault.SIGSEGV),
  UNSTKERR(BUS_FAULT, 1 << 11, Fault.SIGSEGV),
  STKERR(BUS_FAULT, 1 << 12, Fault.SIGSEGV),
  UNDEFINSTR(USAGE_FAULT, 1 << 16, Fault.SIGILL),
  INVSTATE(USAGE_FAULT, 1 << 17, Fault.SIGSEGV),
  INVPC(USAGE_FAULT, 1 << 18, Fault.SIGSEGV),
  UNALIGNED(USAGE_FAULT, 1 << 24, Fault.SIGBUS),
  /** No debug monitor is modelled, so it always escalates. */
  BKPT(DEBUG_MONITOR, 0, Fault.SIGTRAP);

  private static final int SIGILL = 4;
  private static final int SIGTRAP = 5;
  private static final int SIGBUS = 7;
  private static final int SIGSEGV = 11;

  final int exception;

  /** Its bits in CFSR. */
  final int status;

  final int signal;

  Fault(int exception, int status, int signal) {
    this.exception = exception;
    this.status = status;
    this.signal = signal;
  }
}

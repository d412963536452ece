package dev.stowaway.traces.names;

import java.util.List;

/** The names of Linux's signals, whose numbers are the same on every ISA here. */
public final class SignalNames {
  private static final List<String> SIGNALS =
      List.of(
          "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS"
              .split(" ", -1));

  private SignalNames() {}

  public static String of(int signal) {
    return signal >= 1 && signal <= SIGNALS.size()
        ? "SIG" + SIGNALS.get(signal - 1)
        : "a real-time signal";
  }
}

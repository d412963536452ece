package dev.stowaway.simulator.debug;

/**
 * Why a run has stopped, as gdb is told (its manual, "Stop Reply Packets").
 *
 * @param signal gdb's number; for 0 it says only "Program stopped"
 * @param thread the one to which it happened, or 0 for the running one
 * @param reason a field of the packet, or empty
 * @param message is shown first, unless it is empty
 */
record StopReply(int signal, int thread, String reason, String message) {
  static final StopReply BEGINNING = trap(0, "replaylog:begin;");

  static StopReply stepped(int thread) {
    return trap(thread, "");
  }

  static StopReply atBreakpoint(int thread) {
    return trap(thread, "swbreak:;");
  }

  static StopReply atWatchpoint(int thread, Watchpoints.Watchpoint watchpoint) {
    return trap(thread, "%s:%x;".formatted(watchpoint.kind().word, watchpoint.range().start()));
  }

  static StopReply signalled(int gdbSignal) {
    return new StopReply(gdbSignal, 0, "", "");
  }

  static StopReply saying(String message) {
    return new StopReply(0, 0, "", message);
  }

  private static StopReply trap(int thread, String reason) {
    return new StopReply(SignalNumbers.TRAP, thread, reason, "");
  }

  boolean isBreakpoint() {
    return reason.startsWith("swbreak");
  }

  boolean isWatchpoint() {
    return reason.contains("watch:");
  }

  String packet(int runningThread) {
    return "T%02x%sthread:%x;".formatted(signal, reason, thread == 0 ? runningThread : thread);
  }
}

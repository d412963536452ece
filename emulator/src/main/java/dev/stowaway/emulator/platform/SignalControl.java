package dev.stowaway.emulator.platform;

/** Injects a signal into the running thread. On a board, the signal is an interrupt. */
public interface SignalControl {
  boolean blocksSignal(int number);

  /** Enters a handler at once, whatever the program has installed, with all signals blocked. */
  void signal(int number, long handler);
}

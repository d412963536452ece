package dev.stowaway.abi.event;

import java.util.List;

/** How a run ended. Function names are mangled. */
public sealed interface Outcome {
  /** The status that {@code stowaway run} exits with. */
  int status();

  /** The guest called {@code exit}. */
  record Exited(int status) implements Outcome {}

  /** A signal ended the guest at {@code pc}. For a bad access, {@code address} is its target. */
  record Killed(int signal, long pc, long address, String function) implements Outcome {
    @Override
    public int status() {
      return 128 + signal;
    }
  }

  /** Every thread waits, and nothing can wake one. */
  record Deadlocked(List<WaitingThread> threads) implements Outcome {
    @Override
    public int status() {
      return 124;
    }
  }

  /** A limit, such as the timeout, stopped the guest. */
  record LimitReached(String message) implements Outcome {
    @Override
    public int status() {
      return 124;
    }
  }

  /** The guest did something that the simulator cannot carry out. */
  record Unsupported(String message) implements Outcome {
    @Override
    public int status() {
      return 125;
    }
  }

  /** A thread in a deadlock, with its functions from the innermost outwards. */
  record WaitingThread(int thread, String waitsFor, List<String> backtrace) {}
}

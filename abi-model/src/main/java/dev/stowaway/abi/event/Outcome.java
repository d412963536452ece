package dev.stowaway.abi.event;

import java.util.List;
import org.apiguardian.api.API;

/** How a run ended. Function names are mangled. */
@API(status = API.Status.STABLE)
public sealed interface Outcome {
  /** The status that {@code stowaway run} exits with. */
  int status();

  /**
   * The guest called {@code exit}.
   *
   * @param status from 0 to 255
   */
  record Exited(int status) implements Outcome {}

  /**
   * A signal ended the guest.
   *
   * @param signal Linux's number for it
   * @param pc where the thread was
   * @param address the target of a bad access
   * @param function the one at {@code pc}
   */
  record Killed(int signal, long pc, long address, String function) implements Outcome {
    @Override
    public int status() {
      return 128 + signal;
    }
  }

  /**
   * Every thread waits, and nothing can wake one.
   *
   * @param threads all that are alive
   */
  record Deadlocked(List<WaitingThread> threads) implements Outcome {
    @Override
    public int status() {
      return 124;
    }
  }

  /**
   * A limit, such as the timeout, stopped the guest.
   *
   * @param message names the limit
   */
  record LimitReached(String message) implements Outcome {
    @Override
    public int status() {
      return 124;
    }
  }

  /**
   * The guest did something that the simulator cannot carry out.
   *
   * @param message names the cause and the remedy
   */
  record Unsupported(String message) implements Outcome {
    @Override
    public int status() {
      return 125;
    }
  }

  /**
   * A thread in a deadlock.
   *
   * @param thread 1 for the first thread, then rising
   * @param waitsFor in words
   * @param backtrace its functions, from the innermost outwards
   */
  record WaitingThread(int thread, String waitsFor, List<String> backtrace) {}
}

package dev.stowaway.emulator.linux.process;

import dev.stowaway.emulator.linux.abi.Errno;
import java.util.ArrayList;
import java.util.List;

/** Signals that were sent and not yet taken. Only real-time signals queue up. */
public final class PendingSignals {
  private static final int MAX_QUEUED = 1024;

  private final List<SignalInfo> queue = new ArrayList<>();
  private long mask;

  public long mask() {
    return mask;
  }

  public void add(SignalInfo info) {
    long bit = SignalInfo.bit(info.number());
    if ((mask & bit) == 0 || info.number() >= SignalInfo.SIGRTMIN) {
      Errno.EAGAIN.when((mask & bit) != 0 && queue.size() >= MAX_QUEUED);
      queue.add(info);
      mask |= bit;
    }
  }

  /** Takes the oldest of a signal, which must be pending. */
  public SignalInfo take(int number) {
    List<SignalInfo> matching = queue.stream().filter(info -> info.number() == number).toList();
    queue.remove(matching.get(0));
    if (matching.size() == 1) {
      mask &= ~SignalInfo.bit(number);
    }
    return matching.get(0);
  }

  public void discard(long signals) {
    if ((mask & signals) != 0) {
      queue.removeIf(info -> (SignalInfo.bit(info.number()) & signals) != 0);
      mask &= ~signals;
    }
  }
}

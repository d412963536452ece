package dev.stowaway.simulator.explore.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class LookaheadTest {
  private final Queue<Integer> computed = new ConcurrentLinkedQueue<>();
  private final Semaphore begun = new Semaphore(0);
  private final CompletableFuture<Void> gate = new CompletableFuture<>();

  /** Waits for the gate if the argument is negative, and fails if it is 0. */
  private final Function<Integer, Integer> divide =
      number -> {
        computed.add(number);
        begun.release();
        if (number < 0) {
          gate.join();
        }
        return 12 / number;
      };

  @Test
  void aRightGuessIsComputedOnceAndItsFailureWaitsUntilAskedFor() {
    try (var lookahead = new Lookahead<>(divide, 2)) {
      lookahead.expect(List.of(0, 3));
      begun.acquireUninterruptibly(2);

      assertThat(lookahead.get(3)).isEqualTo(4);
      assertThatThrownBy(() -> lookahead.get(0)).isInstanceOf(ArithmeticException.class);
      assertThat(computed).containsExactlyInAnyOrder(0, 3);
    }
  }

  @Test
  void wrongGuessesThatNeverEndDelayNothing() {
    try (var lookahead = new Lookahead<>(divide, 2)) {
      lookahead.expect(List.of(-1, -2, 6));
      begun.acquireUninterruptibly(2);
      lookahead.expect(List.of(4));

      assertThat(lookahead.get(4)).isEqualTo(3);
      gate.complete(null);
    }
    assertThat(computed).containsExactlyInAnyOrder(-1, -2, 4);
  }
}

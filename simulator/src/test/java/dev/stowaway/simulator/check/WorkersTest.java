package dev.stowaway.simulator.check;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class WorkersTest {
  @Test
  void anErrorInAJobComesOutAsItself() {
    OutOfMemoryError error = new OutOfMemoryError();
    assertThatThrownBy(
            () ->
                Workers.map(
                    List.of(1),
                    1,
                    item -> {
                      throw error;
                    }))
        .isSameAs(error);
  }
}

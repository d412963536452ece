package dev.stowaway.abi;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class AddressTableTest {
  private static final int ADDRESSES = 200;

  @Test
  void agreesWithAMap() {
    AddressTable<Integer> table = new AddressTable<>();
    Map<Long, Integer> map = new HashMap<>();
    Random random = new Random(1);
    for (int step = 0; step < 500; step++) {
      long address = random.nextInt(ADDRESSES);
      if (step % 20 == 19) {
        AddressRange range = new AddressRange(address, address + 30);
        table.removeIn(range);
        map.keySet().removeIf(range::contains);
      } else {
        table.put(address, step);
        map.put(address, step);
      }
      for (long each = 0; each < ADDRESSES; each++) {
        assertThat(table.get(each)).isEqualTo(map.get(each));
      }
    }
  }
}

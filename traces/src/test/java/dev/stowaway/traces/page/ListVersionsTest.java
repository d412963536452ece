package dev.stowaway.traces.page;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ListVersionsTest {
  private final ListVersions<Integer> lists = new ListVersions<>();
  private final ListVersions<Integer>.Follower<Integer> follower = lists.follow(element -> element);

  @Test
  void everyVersionReadsBackAsItWas() {
    Random random = new Random(7);
    List<Integer> list = new ArrayList<>();
    List<List<Integer>> expected = new ArrayList<>();
    List<Integer> versions = new ArrayList<>();
    for (int i = 0; i < 500; i++) {
      int at = random.nextInt(list.size() + 1);
      if (at < list.size() && random.nextInt(3) == 0) {
        list.remove(at);
      } else {
        list.add(at, random.nextInt(5));
      }
      expected.add(List.copyOf(list));
      versions.add(follower.version(list, random.nextInt(at + 1)));
    }

    assertThat(versions.stream().map(this::read).toList()).isEqualTo(expected);
  }

  @Test
  void aStackThatGrowsAndShrinksCostsItsDepth() {
    List<Integer> stack = new ArrayList<>();
    for (int depth = 0; depth < 1000; depth++) {
      stack.add(depth);
      follower.version(stack, 0);
    }
    while (!stack.isEmpty()) {
      stack.remove(stack.size() - 1);
      follower.version(stack, 0);
    }

    assertThat(lists.size()).isEqualTo(1000);
  }

  private List<Integer> read(int version) {
    ListVersions.Table<Integer> table = lists.table();
    List<Integer> items = new ArrayList<>();
    for (int link = version; link != Pool.NONE; link = table.links().get(link).get(1)) {
      items.add(0, table.items().get(table.links().get(link).get(0)));
    }
    return items;
  }
}

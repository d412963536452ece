package dev.stowaway.traces.page;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Stores every version of lists that change mostly at their ends, as stacks do. A version is one
 * link, which names its last item and the link before. Versions thus share their beginnings, and
 * the page stores the frames of a deep stack once instead of at each step.
 */
final class ListVersions<T> {
  /** The form that the page reads. Each link is an index of an item and one of a link. */
  record Table<T>(List<T> items, List<List<Integer>> links) {}

  private final Pool<T> items = new Pool<>();
  private final Pool<List<Integer>> links = new Pool<>();

  Table<T> table() {
    return new Table<>(items.values(), links.values());
  }

  int size() {
    return links.values().size();
  }

  /** Follows one list, whose elements become items by a function. */
  <S> Follower<S> follow(Function<S, T> toItem) {
    return new Follower<>(toItem);
  }

  /** Remembers a list's last version, and adds links only from the first element that differs. */
  final class Follower<S> {
    private final Function<S, T> toItem;
    private final List<S> elements = new ArrayList<>();
    private final List<Integer> linkOfElement = new ArrayList<>();

    private Follower(Function<S, T> toItem) {
      this.toItem = toItem;
    }

    /** The link of the list as it is now, given that its first elements are {@code unchanged}. */
    int version(List<S> now, int unchanged) {
      int common = Math.min(elements.size(), now.size());
      int same = Math.min(unchanged, common);
      while (same < common && elements.get(same).equals(now.get(same))) {
        same++;
      }
      elements.subList(same, elements.size()).clear();
      linkOfElement.subList(same, linkOfElement.size()).clear();
      int link = same == 0 ? Pool.NONE : linkOfElement.get(same - 1);
      for (S element : now.subList(same, now.size())) {
        link = links.add(List.of(items.add(toItem.apply(element)), link));
        elements.add(element);
        linkOfElement.add(link);
      }
      return link;
    }
  }
}

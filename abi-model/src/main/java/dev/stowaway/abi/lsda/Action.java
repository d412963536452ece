package dev.stowaway.abi.lsda;

import java.util.List;

/** One reason to enter a landing pad. Its selector is the number that tells the pad which. */
public sealed interface Action {
  /** Destructors to run. The selector is 0. */
  record Cleanup() implements Action {}

  /**
   * A handler.
   *
   * @param typeInfo the address of the caught type's type_info, or 0 for {@code catch (...)}
   */
  record Catch(long selector, long typeInfo) implements Action {}

  /**
   * A dynamic exception specification, entered by an exception that matches none of its types.
   *
   * @param selector negative
   */
  record Specification(long selector, List<Long> typeInfos) implements Action {
    public Specification {
      typeInfos = List.copyOf(typeInfos);
    }
  }
}

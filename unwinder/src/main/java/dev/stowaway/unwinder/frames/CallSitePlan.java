package dev.stowaway.unwinder.frames;

import dev.stowaway.abi.AddressTable;
import dev.stowaway.abi.lsda.CallSite;

/** What the exception table says about one call. */
sealed interface CallSitePlan {
  /** The same holds for every exception. */
  record Fixed(Finding finding) implements CallSitePlan {}

  /** It depends on the exception's type, and is worked out once for each. */
  record Typed(CallSite entry, AddressTable<Finding> byType) implements CallSitePlan {}
}

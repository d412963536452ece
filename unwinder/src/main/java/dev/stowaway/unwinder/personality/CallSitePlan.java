package dev.stowaway.unwinder.personality;

import dev.stowaway.abi.AddressTable;
import dev.stowaway.abi.cxx.CxxLibrary;
import dev.stowaway.abi.lsda.CallSite;
import dev.stowaway.abi.rtti.CatchMatcher;

/** What the exception table says about one call. */
sealed interface CallSitePlan {
  /** The same holds for every exception. */
  record Fixed(FrameAction action) implements CallSitePlan {}

  /** It depends on the exception's type, and is worked out once for each. */
  record Typed(CallSite entry, CxxLibrary library, AddressTable<FrameAction> byType)
      implements CallSitePlan {
    CatchMatcher matcher() {
      return new CatchMatcher(library.typeIdentity());
    }
  }
}

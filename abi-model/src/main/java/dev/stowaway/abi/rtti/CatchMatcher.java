package dev.stowaway.abi.rtti;

import dev.stowaway.abi.rtti.TypeInfo.AnyPointer;
import dev.stowaway.abi.rtti.TypeInfo.ClassType;
import dev.stowaway.abi.rtti.TypeInfo.FunctionType;
import dev.stowaway.abi.rtti.TypeInfo.MemberPointer;
import dev.stowaway.abi.rtti.TypeInfo.Pointer;
import java.util.Optional;

/** Decides whether a handler takes an exception, by [except.handle] paragraph 3. */
public final class CatchMatcher {
  private static final String VOID = "v";
  private static final String NULLPTR = "Dn";

  private static final int QUALIFIERS =
      AnyPointer.CONST | AnyPointer.VOLATILE | AnyPointer.RESTRICT;
  private static final int PROMISES = AnyPointer.NOEXCEPT | AnyPointer.TRANSACTION_SAFE;
  private static final int INCOMPLETE = AnyPointer.INCOMPLETE | AnyPointer.INCOMPLETE_CLASS;

  // libstdc++'s streams throw an object that also holds a std::ios::failure of the old string ABI,
  // after its std::system_error base, so that programs of either ABI can catch it.
  private static final String STREAM_FAILURE = "St13__ios_failure";
  private static final String OLD_STREAM_FAILURE = "NSt8ios_base7failureE";
  private static final int SYSTEM_ERROR_WORDS = 4;

  private final TypeIdentity identity;

  public CatchMatcher(TypeIdentity identity) {
    this.identity = identity;
  }

  /** What a handler of one type receives of an exception of another, if it matches. */
  public Optional<Adjustment> match(TypeInfo caught, TypeInfo thrown) {
    if (caught instanceof AnyPointer handler) {
      return matchPointer(handler, thrown);
    }
    if (thrown.name().equals(STREAM_FAILURE) && caught.name().equals(OLD_STREAM_FAILURE)) {
      return Optional.of(new Adjustment.ToMember(SYSTEM_ERROR_WORDS));
    }
    return identity.same(caught, thrown) ? Optional.of(Adjustment.NONE) : toBase(caught, thrown);
  }

  private Optional<Adjustment> toBase(TypeInfo caught, TypeInfo thrown) {
    return caught instanceof ClassType base && thrown instanceof ClassType derived
        ? new BaseSearch(identity, derived, base).find()
        : Optional.empty();
  }

  private Optional<Adjustment> matchPointer(AnyPointer caught, TypeInfo thrown) {
    if (thrown.name().equals(NULLPTR)) {
      return Optional.of(nullOf(caught));
    }
    if (!(thrown instanceof AnyPointer source) || !keepsGuarantees(caught, source)) {
      return Optional.empty();
    }
    boolean qualifies = qualifies(caught, source);
    if (caught instanceof MemberPointer || source instanceof MemberPointer) {
      return qualifies ? Optional.of(Adjustment.NONE) : Optional.empty();
    }
    boolean toVoid =
        caught.pointee().name().equals(VOID) && !(source.pointee() instanceof FunctionType);
    Optional<Adjustment> pointee =
        qualifies || toVoid
            ? Optional.of(Adjustment.NONE)
            : toBase(caught.pointee(), source.pointee());
    return pointee.map(Adjustment.PointerValue::new);
  }

  private static Adjustment nullOf(AnyPointer caught) {
    if (caught instanceof Pointer) {
      return Adjustment.Null.POINTER;
    }
    return caught.pointee() instanceof FunctionType
        ? Adjustment.Null.MEMBER_FUNCTION
        : Adjustment.Null.DATA_MEMBER;
  }

  /** A conversion may add const and drop noexcept, never the reverse. */
  private static boolean keepsGuarantees(AnyPointer to, AnyPointer from) {
    return (from.flags() & ~to.flags() & QUALIFIERS) == 0
        && (to.flags() & ~from.flags() & PROMISES) == 0;
  }

  /** [conv.qual]: a level may gain qualifiers only if all the levels above it are const. */
  private boolean qualifies(AnyPointer caught, AnyPointer thrown) {
    // Each file has its own type_info for an incomplete class, so only the names can be compared.
    TypeIdentity rule =
        ((caught.flags() | thrown.flags()) & INCOMPLETE) == 0 ? identity : TypeIdentity.BY_NAME;
    AnyPointer to = caught;
    AnyPointer from = thrown;
    boolean constAbove = true;
    while (sameKind(rule, to, from)) {
      if (!(to.pointee() instanceof AnyPointer nextTo
          && from.pointee() instanceof AnyPointer nextFrom)) {
        return rule.same(to.pointee(), from.pointee());
      }
      constAbove &= (to.flags() & AnyPointer.CONST) != 0;
      to = nextTo;
      from = nextFrom;
      int mustAgree = constAbove ? PROMISES : (PROMISES | QUALIFIERS);
      if (!keepsGuarantees(to, from) || ((to.flags() ^ from.flags()) & mustAgree) != 0) {
        return false;
      }
    }
    return false;
  }

  private static boolean sameKind(TypeIdentity rule, AnyPointer to, AnyPointer from) {
    if (to instanceof MemberPointer one && from instanceof MemberPointer other) {
      return rule.same(one.owner(), other.owner());
    }
    return to instanceof Pointer && from instanceof Pointer;
  }
}

package dev.stowaway.abi.rtti;

import static dev.stowaway.abi.rtti.TypeIdentity.BY_ADDRESS;
import static dev.stowaway.abi.rtti.TypeIdentity.BY_NAME;
import static dev.stowaway.abi.rtti.Types.PUBLIC;
import static dev.stowaway.abi.rtti.Types.VIRTUAL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.Asm;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.rtti.TypeInfo.AnyPointer;
import dev.stowaway.abi.rtti.Types.Base;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Adjustments and identity. {@link CompilerComparisonTest} has the verdicts on most pairs. */
class CatchMatcherTest {
  private static final long OBJECT = 0x9000;
  private static final long NULL_MEMBERS = 0x7000;

  private final Types types = new Types();
  private final Asm memory = types.memory;
  private final long a = types.type("1A");

  private Optional<Adjustment> match(TypeIdentity identity, long caught, long thrown) {
    return new CatchMatcher(identity).match(types.read(caught), types.read(thrown));
  }

  private long received(long caught, long thrown, long object) {
    return match(BY_NAME, caught, thrown)
        .orElseThrow()
        .apply(memory, Isa.X86_64, object, NULL_MEMBERS);
  }

  private long word(long value) {
    return memory.u64(value).here() - 8;
  }

  @Test
  void addsTheOffsetsOfBases() {
    long b = types.type("1B", new Base(a, 8, PUBLIC));
    long c = types.type("1C", new Base(types.type("1X"), 0, PUBLIC), new Base(b, 16, PUBLIC));
    assertThat(received(a, a, OBJECT)).isEqualTo(OBJECT);
    assertThat(received(a, types.single("1D", c), OBJECT)).isEqualTo(OBJECT + 24);
  }

  @Test
  void findsAVirtualBaseThroughTheVtableOfItsOwnSubobject() {
    long v = types.type("1V", new Base(a, -24, PUBLIC | VIRTUAL));
    long d = types.type("1D", new Base(v, 8, PUBLIC));
    long vtable = word(-40) + 24;
    long object = word(0);
    word(vtable);
    assertThat(received(a, d, object)).isEqualTo(object + 8 - 40);
  }

  @Test
  void givesAPointersAdjustedValueAndKeepsNull() {
    long toA = types.pointer("P1A", 0, a);
    long toB = types.pointer("P1B", 0, types.type("1B", new Base(a, 8, PUBLIC)));
    long toV = types.pointer("P1V", 0, types.type("1V", new Base(a, -24, PUBLIC | VIRTUAL)));
    assertThat(received(toB, toB, word(OBJECT))).isEqualTo(OBJECT);
    assertThat(received(toA, toB, word(OBJECT))).isEqualTo(OBJECT + 8);
    assertThat(received(types.pointer("Pv", 0, types.plain("v")), toB, word(OBJECT)))
        .isEqualTo(OBJECT);
    assertThat(received(toA, toB, word(0))).isZero();
    assertThat(received(toA, toV, word(0))).isZero();
  }

  @Test
  void turnsNullptrIntoEachKindOfNull() {
    long nullptr = types.plain("Dn");
    long function = types.object("function", "FvvE");
    assertThat(received(nullptr, nullptr, OBJECT)).isEqualTo(OBJECT);
    assertThat(received(types.pointer("P1A", 0, a), nullptr, OBJECT)).isZero();
    assertThat(received(types.member("M1Ai", 0, types.plain("i"), a), nullptr, OBJECT))
        .isEqualTo(NULL_MEMBERS);
    assertThat(received(types.member("M1AFvvE", 0, function, a), nullptr, OBJECT))
        .isEqualTo(NULL_MEMBERS + 8);
  }

  @Test
  void givesAMemberPointerByAddressAndMayDropItsNoexcept() {
    long function = types.object("function", "FvvE");
    long mayThrow = types.member("M1AFvvE", 0, function, a);
    long noexcept = types.member("M1ADoFvvE", AnyPointer.NOEXCEPT, function, a);
    assertThat(received(mayThrow, noexcept, OBJECT)).isEqualTo(OBJECT);
    assertThat(match(BY_NAME, noexcept, mayThrow)).isEmpty();
  }

  @Test
  void theLibrariesDifferOnTwoCopiesOfAName() {
    long copy = types.type("1A");
    assertThat(match(BY_NAME, a, copy)).isPresent();
    assertThat(match(BY_ADDRESS, a, copy)).isEmpty();
    assertThat(match(BY_ADDRESS, a, a)).isPresent();
  }

  @Test
  void aStarredNameMatchesOnlyItself() {
    long local = types.type("*N12_GLOBAL__N_11LE");
    assertThat(types.read(local).name()).isEqualTo("N12_GLOBAL__N_11LE");
    assertThat(match(BY_NAME, local, local)).isPresent();
    assertThat(match(BY_NAME, local, types.type("*N12_GLOBAL__N_11LE"))).isEmpty();
  }

  @Test
  void anIncompleteClassIsKnownByItsName() {
    int flag = AnyPointer.INCOMPLETE;
    long caught = types.pointer("PP1A", flag, types.pointer("P1A", flag, types.type("1A")));
    long thrown = types.pointer("PP1A", 0, types.pointer("P1A", 0, a));
    assertThat(match(BY_ADDRESS, caught, thrown)).isPresent();
  }

  /** Each of 200 diamonds doubles the paths to A. */
  private long ladder(int flags) {
    long top = a;
    for (int i = 0; i < 200; i++) {
      long left = types.type("L" + i, new Base(top, 0, flags));
      long right = types.type("R" + i, new Base(top, 0, flags));
      top = types.type("D" + i, new Base(left, 0, PUBLIC), new Base(right, 8, PUBLIC));
    }
    return top;
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void doesNotTryEveryPath() {
    assertThat(match(BY_NAME, a, ladder(PUBLIC | VIRTUAL))).isPresent();
    assertThat(match(BY_NAME, a, ladder(VIRTUAL))).isEmpty();
    long ambiguous = ladder(PUBLIC);
    assertThat(match(BY_NAME, a, ambiguous)).isEmpty();
    assertThat(types.read(ambiguous))
        .isEqualTo(types.read(ambiguous))
        .hasSameHashCodeAs(types.read(ambiguous))
        .asString()
        .contains("public R199 at 0x8");
  }
}

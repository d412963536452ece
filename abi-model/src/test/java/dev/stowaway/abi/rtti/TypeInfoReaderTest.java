package dev.stowaway.abi.rtti;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.abi.rtti.TypeInfo.ClassType;
import org.junit.jupiter.api.Test;

class TypeInfoReaderTest {
  private final Types types = new Types();

  @Test
  void readsAnObjectOfADerivedTypeInfoClass() {
    long base = types.type("1A");
    long vtable = types.vtableOf(types.single("7Special", types.abiClass("si_class")));
    long address = types.object(vtable, "1B");
    types.memory.u64(base);
    assertThat(((ClassType) types.read(address)).bases())
        .containsExactly(new TypeInfo.Base((ClassType) types.read(base), 0, false, true));
  }

  @Test
  void namesAnObjectThatIsNoTypeInfo() {
    long address = types.object(types.vtableOf(types.type("5Other")), "1B");
    assertThatThrownBy(() -> types.read(address)).hasMessageContaining("of no kind");
  }

  @Test
  void namesACycle() {
    long address = types.single("1A", 0);
    types.memory.patch(address + 16, 8, types.single("1B", address));
    assertThatThrownBy(() -> types.read(address)).hasMessageContaining("cyclic");
  }

  @Test
  void namesABaseThatIsNoClass() {
    long address = types.single("1A", types.plain("i"));
    assertThatThrownBy(() -> types.read(address)).hasMessageContaining("as a class");
  }

  @Test
  void readsADeepHierarchy() {
    long root = types.type("1A");
    long address = root;
    for (int depth = 0; depth < 16_384; depth++) {
      address = types.single("B" + depth, address);
    }
    assertThat(new CatchMatcher(TypeIdentity.BY_NAME).match(types.read(root), types.read(address)))
        .isPresent();
  }

  @Test
  void limitsTheLevelsOfAPointer() {
    long address = types.plain("i");
    for (int level = 0; level < 256; level++) {
      address = types.pointer("P" + level, 0, address);
    }
    assertThat(types.read(address)).isEqualTo(types.read(address));
    long deeper = types.pointer("P", 0, address);
    assertThatThrownBy(() -> types.read(deeper)).hasMessageContaining("over 256 levels");
  }

  @Test
  void limitsTheNumberOfBases() {
    long address = types.object("vmi_class", "1A");
    types.memory.u32(0).u32(-1);
    assertThatThrownBy(() -> types.read(address)).hasMessageContaining("over 100000 bases");
  }
}

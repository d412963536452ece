package dev.stowaway.emulator.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.abi.memory.MemoryFault;
import dev.stowaway.emulator.memory.Mapping.Origin;
import dev.stowaway.emulator.unicorn.BindingEngine;
import dev.stowaway.emulator.unicorn.Engine;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class AddressSpaceTest {
  private static final long PAGE = Pages.SIZE;
  private static final long BORDER = Bank.SIZE;

  private final Engine engine = BindingEngine.arm64();
  private final AddressSpace space = new AddressSpace(engine, AddressLayout.WIDE, 1000 * PAGE);
  private final GuestMemory memory = space.memory();

  @AfterEach
  void close() {
    engine.close();
    space.close();
  }

  private boolean map(long start, long pages, int protection) {
    return space.tryMap(start, start + pages * PAGE, protection, Origin.anonymous(""));
  }

  @Test
  void aWordMaySpanBanksAndIsWrittenWholeOrNotAtAll() {
    map(BORDER - PAGE, 2, Pages.DATA);
    memory.write(BORDER - 4, 8, 0x1122334455667788L);
    assertThat(memory.read(BORDER, 4)).isEqualTo(0x11223344L);
    space.protect(BORDER, BORDER + PAGE, Pages.READ);
    assertThatThrownBy(() -> memory.write(BORDER - 4, 8, 0)).isInstanceOf(MemoryFault.class);
    assertThat(memory.read(BORDER - 4, 8)).isEqualTo(0x1122334455667788L);
    assertThatThrownBy(() -> memory.read(-4, 8)).isInstanceOf(MemoryFault.class);
  }

  @Test
  void aNewMappingIsZeroAndLeavesItsNeighbours() {
    map(BORDER, 2, Pages.DATA);
    memory.write(BORDER + PAGE - 4, 8, -1);
    map(BORDER + PAGE, 1, Pages.DATA);
    assertThat(memory.read(BORDER + PAGE - 4, 8)).isEqualTo(0xffffffffL);
  }

  @Test
  void pagesCountFromWhenTheyAreAccessibleUntilTheyAreUnmapped() {
    assertThat(map(BORDER, 1 << 20, Pages.NONE)).isTrue();
    assertThat(space.protect(BORDER, BORDER + 1000 * PAGE, Pages.DATA)).isTrue();
    space.protect(BORDER, BORDER + 1000 * PAGE, Pages.NONE);
    assertThat(map(AddressLayout.LOWEST, 1, Pages.DATA)).isFalse();
    space.unmap(BORDER, BORDER + PAGE);
    assertThat(map(AddressLayout.LOWEST, 1, Pages.DATA)).isTrue();
  }
}

package dev.stowaway.unwinder.unwind;

import dev.stowaway.abi.cfi.EhFrame;
import dev.stowaway.abi.cfi.RegisteredFrames;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.unwinder.call.CallFrame;
import java.util.Optional;

/**
 * {@code __register_frame} and its relatives, by which a program describes the code that it has
 * generated (libgcc's unwind-dw2-fde.c; LLVM's libunwind.cpp).
 */
public record FrameRegistration(CallFrame frame, CodeMap code, RegisteredFrames tables) {
  /** A list of FDEs that ends with an empty entry. libgcc's callers may lend it an object. */
  public void registerSection() {
    long start = frame.argument(0);
    // A static program registers its own section, which has been read from the file.
    boolean known =
        code.objectAt(start)
            .flatMap(object -> object.section(".eh_frame"))
            .filter(section -> section.contains(start))
            .isPresent();
    if (start == 0 || known) {
      tables.registerNothing(start, frame.argument(1));
    } else {
      tables.registerList(start, frame.argument(1));
    }
    frame.returnVoid();
  }

  /** An array of such lists, which ends with a null pointer. */
  public void registerTable() {
    tables.registerArray(frame.argument(0), frame.argument(1));
    frame.returnVoid();
  }

  /** One FDE, which is what libunwind's {@code __register_frame} takes. */
  public void registerFde() {
    tables.registerFde(frame.argument(0), frame.argument(1));
    frame.returnVoid();
  }

  public void deregister() {
    frame.returnValue(tables.deregister(frame.argument(0)));
  }

  /** {@code _Unwind_Find_FDE(pc, bases)}, since the guest's own list of tables stays empty. */
  public void findFde() {
    long pc = frame.argument(0);
    Optional<EhFrame.Located> fde =
        tables.locate(pc).or(() -> MappedElf.at(code, pc).flatMap(elf -> elf.locateFde(pc)));
    if (fde.isPresent()) {
      int size = frame.isa().wordSize();
      long[] textDataAndFunction = {0, 0, fde.get().function().start()};
      for (int i = 0; i < textDataAndFunction.length; i++) {
        frame.memory().write(frame.argument(1) + (long) i * size, size, textDataAndFunction[i]);
      }
    }
    frame.returnValue(fde.map(EhFrame.Located::entry).orElse(0L));
  }
}

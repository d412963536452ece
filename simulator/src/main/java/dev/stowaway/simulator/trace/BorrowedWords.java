package dev.stowaway.simulator.trace;

import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.memory.MemoryFault;
import dev.stowaway.traces.format.Note;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Watches the words that a scheme has put records into, where no stack note shows them. The guest
 * may overwrite one, and that is how several schemes fail.
 */
final class BorrowedWords {
  private static final int MAX_WATCHED = 16;

  private final Guest guest;
  private final Consumer<Note.Borrowed> out;

  /** An address for each record, the newest first. */
  private final Deque<Long> addresses = new ArrayDeque<>();

  private List<Note.Word> noted = List.of();

  BorrowedWords(Guest guest, Consumer<Note.Borrowed> out) {
    this.guest = guest;
    this.out = out;
  }

  void borrow(long address) {
    addresses.push(address);
  }

  void giveBack(long address) {
    addresses.removeFirstOccurrence(address);
  }

  void update() {
    if (addresses.isEmpty() && noted.isEmpty()) {
      return;
    }
    List<Note.Word> words =
        addresses.stream().limit(MAX_WATCHED).distinct().sorted().flatMap(this::read).toList();
    if (!words.equals(noted)) {
      noted = words;
      out.accept(new Note.Borrowed(words));
    }
  }

  private Stream<Note.Word> read(long address) {
    try {
      return Stream.of(
          new Note.Word(address, guest.memory().read(address, guest.isa().wordSize())));
    } catch (MemoryFault unmapped) {
      return Stream.empty(); // Its thread's stack has been freed.
    }
  }
}

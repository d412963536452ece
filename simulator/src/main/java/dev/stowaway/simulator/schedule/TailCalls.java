package dev.stowaway.simulator.schedule;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.frame.CfaRule;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.abi.isa.ExceptionAbi;
import dev.stowaway.emulator.disassembly.Disassembler;
import dev.stowaway.emulator.disassembly.DisassemblyLine;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Finds the instructions from an epilogue to its tail call. A tail call is a direct branch out of
 * the function, at which the unwind table says that the frame is gone.
 */
final class TailCalls {
  /** The most instructions to look back from a tail call. No epilogue is longer. */
  private static final int MAX_WINDOW = 24;

  /** Caches the results, since every run of a search lands in the same functions. */
  private static final Map<ElfImage, Map<Long, List<Long>>> FOUND =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final Guest guest;
  private final CodeMap code;
  private final SortedSet<Long> found = new TreeSet<>();
  private final Set<AddressRange> seen = new HashSet<>();
  private final Deque<AddressRange> parts = new ArrayDeque<>();

  private TailCalls(Guest guest) {
    this.guest = guest;
    this.code = guest.code();
  }

  /** The instructions of each tail call in the function that holds a landing pad. */
  static List<Long> around(Guest guest, long landingPad) {
    if (!(guest.code().objectAt(landingPad).orElse(null) instanceof MappedElf elf)) {
      return List.of();
    }
    return FOUND
        .computeIfAbsent(elf.image(), unused -> new ConcurrentHashMap<>())
        .computeIfAbsent(
            landingPad - elf.bias(),
            unused ->
                new TailCalls(guest)
                    .search(landingPad).stream().map(at -> at - elf.bias()).toList())
        .stream()
        .map(offset -> offset + elf.bias())
        .toList();
  }

  private SortedSet<Long> search(long landingPad) {
    partAt(landingPad).ifPresent(this::visit);
    try (Disassembler disassembler = Disassembler.of(guest.isa())) {
      while (!parts.isEmpty()) {
        AddressRange part = parts.remove();
        byte[] bytes = guest.memory().readBytes(part.start(), (int) part.size());
        scan(part, disassembler.disassemble(bytes, pointerTo(part)));
      }
    }
    return found;
  }

  private void scan(AddressRange part, List<DisassemblyLine> instructions) {
    int straightFrom = 0;
    for (int i = 0; i < instructions.size(); i++) {
      DisassemblyLine instruction = instructions.get(i);
      if (instruction.target().isEmpty()) {
        continue;
      }
      long target = instruction.target().getAsLong();
      if (!part.contains(target) && isTailCall(instruction)) {
        instructions
            .subList(Math.max(straightFrom, i - MAX_WINDOW), i + 1)
            .forEach(each -> found.add(each.address()));
      } else if (!isEhabi() && !isFrameless(target)) {
        // No function begins with a frame, so this is the hot or the cold part of the same one.
        partAt(target).ifPresent(this::visit);
      }
      straightFrom = i + 1;
    }
  }

  /** EHABI says nothing of epilogues, but neither are its functions split: any jump out is one. */
  private boolean isTailCall(DisassemblyLine branch) {
    return isEhabi() ? !branch.text().matches("blx? .*") : isFrameless(branch.address());
  }

  private boolean isEhabi() {
    return guest.isa().exceptionAbi() == ExceptionAbi.EHABI;
  }

  private long pointerTo(AddressRange part) {
    return code.symbolAt(part.start())
        .filter(symbol -> symbol.address() == part.start())
        .map(Symbol::pointer)
        .orElse(part.start() | guest.isa().modeBits());
  }

  private void visit(AddressRange part) {
    if (seen.add(part)) {
      parts.add(part);
    }
  }

  private Optional<AddressRange> partAt(long address) {
    return code.describe(address).map(FrameDescription::function);
  }

  private boolean isFrameless(long address) {
    CfaRule atEntry = FrameDescription.atEntry(guest.isa(), address, 0).row().cfa();
    return code.describe(address).filter(frame -> frame.row().cfa().equals(atEntry)).isPresent();
  }
}

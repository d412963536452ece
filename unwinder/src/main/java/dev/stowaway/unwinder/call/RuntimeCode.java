package dev.stowaway.unwinder.call;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.frame.CfaRule;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.frame.RegisterRule;
import dev.stowaway.abi.frame.SigningKey;
import dev.stowaway.abi.frame.UnwindRow;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.abi.isa.Isa;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The runtime as a loaded object: one address for each {@link Continuation}, and an unwind table.
 * Its frames therefore unwind, and have a return-address slot, like any others.
 */
public record RuntimeCode(Isa isa, long base) implements LoadedObject {
  /**
   * Room for outgoing arguments, a few locals, an unwind context, the saved frame pointer and the
   * return address.
   */
  static final int FRAME_SIZE = 512;

  private static final int SPACING = 32;
  private static final List<Continuation> PLACES = List.of(Continuation.values());
  private static final long SIZE = Continuation.values().length * (long) SPACING;

  public static RuntimeCode map(Guest guest) {
    return new RuntimeCode(guest.isa(), guest.mapCode(SIZE));
  }

  /** A code pointer into the middle of its range, since a return address is looked up earlier. */
  public long addressOf(Continuation place) {
    return (startOf(place) + SPACING / 2) | isa.modeBits();
  }

  /** The landing pad of the {@code catch (...)} around a call that the runtime makes, or 0. */
  public long catchAllAt(long pc) {
    return contains(pc)
        ? placeAt(pc)
            .flatMap(place -> place.catchAll)
            .map(pad -> isa.instructionAddress(addressOf(pad)))
            .orElse(0L)
        : 0;
  }

  /** See {@link Continuation#hasFrame}. */
  public boolean hasFrameAt(long address) {
    return placeAt(address).filter(Continuation::hasFrame).isPresent();
  }

  private boolean contains(long address) {
    return address >= base && address < base + SIZE;
  }

  Optional<Continuation> placeAt(long address) {
    return contains(address)
        ? Optional.of(PLACES.get((int) (address - base) / SPACING))
        : Optional.empty();
  }

  private long startOf(Continuation place) {
    return base + (long) place.ordinal() * SPACING;
  }

  @Override
  public String name() {
    return "stowaway";
  }

  @Override
  public AddressRange extent() {
    return new AddressRange(base, base + SIZE);
  }

  @Override
  public List<AddressRange> text() {
    return List.of(extent());
  }

  @Override
  public Optional<AddressRange> section(String name) {
    return name.equals(".text") ? Optional.of(extent()) : Optional.empty();
  }

  @Override
  public Optional<Symbol> symbol(String name) {
    return Optional.empty();
  }

  @Override
  public boolean imports(String name) {
    return false;
  }

  @Override
  public Optional<Symbol> symbolAt(long address) {
    return placeAt(address).map(place -> new Symbol(place.function, startOf(place), SPACING));
  }

  @Override
  public Optional<FrameDescription> describe(long address) {
    return placeAt(address).map(this::describe);
  }

  private FrameDescription describe(Continuation place) {
    AddressRange range = new AddressRange(startOf(place), startOf(place) + SPACING);
    int column = isa.calls().linkRegister().orElse(isa.registers().programCounter());
    UnwindRow row =
        new UnwindRow(
            range,
            new CfaRule.RegisterOffset(isa.registers().stackPointer(), FRAME_SIZE),
            Map.of(
                column,
                new RegisterRule.Offset(-isa.wordSize()),
                isa.registers().framePointer(),
                new RegisterRule.Offset(-2L * isa.wordSize())),
            column,
            SigningKey.NONE,
            0);
    return new FrameDescription(range, row, false, Optional.empty(), Optional.empty());
  }
}

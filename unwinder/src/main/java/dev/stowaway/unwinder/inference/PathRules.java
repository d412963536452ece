package dev.stowaway.unwinder.inference;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.frame.CfaRule;
import dev.stowaway.abi.frame.RegisterRule;
import dev.stowaway.abi.frame.ShadowCallStack;
import dev.stowaway.abi.frame.SigningKey;
import dev.stowaway.abi.frame.UnwindRow;
import dev.stowaway.abi.isa.Isa;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The calling convention, applied to paths: how they begin and end, and the rows they imply. */
record PathRules(Isa isa) {
  int pc() {
    return isa.registers().programCounter();
  }

  private int sp() {
    return isa.registers().stackPointer();
  }

  private int column() {
    return isa.calls().linkRegister().orElse(pc());
  }

  /** The integer registers that survive a call, apart from the stack pointer. */
  IntStream preserved() {
    return IntStream.concat(
        isa.calls().calleeSaved().stream()
            .mapToInt(Integer::intValue)
            .filter(register -> register < isa.registers().firstDouble()),
        ShadowCallStack.register(isa).stream());
  }

  /** A path on which each register has its first value. */
  PathState begin(long pointer) {
    PathState path = new PathState(pointer);
    isa.registers().names().keySet().forEach(register -> path.set(register, Value.of(register)));
    return path;
  }

  void clobberScratch(PathState path) {
    isa.registers().names().keySet().stream()
        .filter(register -> register != sp() && preserved().noneMatch(each -> each == register))
        .forEach(path::clobber);
  }

  /** Does what a function that returns at once would do. */
  void returnFrom(PathState path) {
    if (isa.calls().linkRegister().isPresent()) {
      path.assign(pc(), column(), 0);
    } else {
      path.load(pc(), path.get(sp()));
      path.assign(sp(), sp(), isa.wordSize());
    }
  }

  /** Whether the stack pointer has come from anywhere but this frame and its registers. */
  boolean switchesStacks(PathState path) {
    Value pointer = path.get(sp());
    if (pointer == null || pointer.isConstant()) {
      return true;
    }
    boolean fromFrame = pointer.root() == sp() || pointer.root() == isa.registers().framePointer();
    return pointer.loads() > (fromFrame ? 1 : 0);
  }

  /** Whether a register holds a word that the stack pointer has since moved past. */
  boolean wasPopped(PathState path, int register) {
    Value value = path.get(register);
    Value address = value == null || !value.isLoaded() ? null : value.address();
    Value pointer = path.get(sp());
    return address != null
        && pointer != null
        && address.hasBaseOf(pointer)
        && address.offset() < pointer.offset();
  }

  /** The row for the start of a path that has returned. */
  UnwindRow rowFromExit(AddressRange range, PathState exit) {
    Value cfa = Objects.requireNonNull(exit.get(sp()));
    Map<Integer, RegisterRule> rules = new HashMap<>();
    preserved().forEach(register -> rules.put(register, rule(register, exit.get(register), cfa)));
    rules.put(column(), rule(column(), exit.get(pc()), cfa));
    return row(range, cfa, rules);
  }

  private RegisterRule rule(int register, @Nullable Value value, Value cfa) {
    if (value == null) {
      return new RegisterRule.Undefined();
    }
    Value address = value.address();
    if (address != null && value.isLoaded()) {
      return address.hasBaseOf(cfa)
          ? new RegisterRule.Offset(address.offset() - cfa.offset())
          : new RegisterRule.Expression(address.on(isa.wordSize()));
    }
    if (value.equals(Value.of(register))) {
      return new RegisterRule.SameValue();
    }
    return new RegisterRule.ValExpression(value.on(isa.wordSize()));
  }

  /**
   * The row for the end of a path that began at a function's entry, if a register still leads to
   * the frame.
   *
   * @param trusted whether a register that was not saved is sure to have kept its value
   */
  Optional<UnwindRow> rowFromEntry(AddressRange range, PathState path, IntPredicate trusted) {
    int pushed = isa.calls().linkRegister().isPresent() ? 0 : isa.wordSize();
    Map<Integer, RegisterRule> rules = new HashMap<>();
    preserved().forEach(each -> rules.put(each, savedRule(path, each, pushed, trusted.test(each))));
    rules.put(
        column(),
        pushed == 0 ? savedRule(path, column(), 0, true) : new RegisterRule.Offset(-pushed));
    for (int base : IntStream.concat(IntStream.of(sp()), preserved()).toArray()) {
      Value value = path.get(base);
      if (value != null && value.register() == sp()) {
        return Optional.of(row(range, Value.of(base).plus(pushed - value.offset()), rules));
      }
    }
    return Optional.empty();
  }

  private RegisterRule savedRule(PathState path, int register, int pushed, boolean trusted) {
    Value value = path.get(register);
    Value pointer = path.get(sp());
    // A signal frame may have overwritten what an epilogue has popped.
    Optional<Value> place =
        path.placeOf(register, sp())
            .filter(
                at -> pointer == null || !at.hasBaseOf(pointer) || at.offset() >= pointer.offset());
    if (place.isPresent()) {
      return new RegisterRule.Offset(place.get().offset() - pushed);
    }
    if (value == null || value.register() != register) {
      return new RegisterRule.Undefined();
    }
    if (ShadowCallStack.register(isa).equals(OptionalInt.of(register)) && value.offset() != 0) {
      return rule(register, Value.of(register).plus(-value.offset()), value);
    }
    boolean restored = path.placeOf(register, sp()).isPresent();
    return (trusted || restored) && value.offset() == 0
        ? new RegisterRule.SameValue()
        : new RegisterRule.Undefined();
  }

  private UnwindRow row(AddressRange range, Value cfa, Map<Integer, RegisterRule> rules) {
    CfaRule rule =
        cfa.address() == null
            ? new CfaRule.RegisterOffset(cfa.register(), cfa.offset())
            : new CfaRule.Expression(cfa.on(isa.wordSize()));
    return new UnwindRow(range, rule, rules, column(), SigningKey.NONE, 0);
  }
}

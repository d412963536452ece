package dev.stowaway.unwinder.inference;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.frame.UnwindRow;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.memory.MemoryFault;
import dev.stowaway.abi.memory.MemoryReader;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Answers questions about a frame by reading its function's instructions, as debuggers do. Answers
 * about loaded objects are kept; generated code may change, so it is read each time.
 */
public final class CodeAnalyzer {
  /**
   * What lies between a function's entry and one of its instructions.
   *
   * @param reached whether some path leads there
   * @param complete whether every path could be followed
   * @param mayLeave whether any path may come out of the function
   * @param row for that instruction, if a register still leads to the frame there
   * @param usesSavedRegisters whether it uses a value that no caller would have passed
   */
  public record Route(
      boolean reached,
      boolean complete,
      boolean mayLeave,
      Optional<UnwindRow> row,
      boolean usesSavedRegisters) {}

  /**
   * A way for a frame to return.
   *
   * @param passesCall whether it relies on a further call's returning
   */
  public record Exit(UnwindRow row, boolean passesCall) {}

  private record Ends(long entry, long pc) {}

  private final PathRules rules;
  private final InstructionDecoder decoder;
  private final CodeMap code;
  private final Map<Ends, Route> routes = new HashMap<>();
  private final Map<Ends, Optional<Exit>> exits = new HashMap<>();
  private final Map<Long, OptionalLong> calls = new HashMap<>();

  public CodeAnalyzer(Isa isa, MemoryReader memory, CodeMap code) {
    rules = new PathRules(isa);
    decoder = InstructionDecoder.of(isa, memory);
    this.code = code;
  }

  /**
   * How a frame returns; empty if no path does.
   *
   * @param pc an address within the frame's instruction
   * @param resume where it goes on, which is that same instruction if it was interrupted
   */
  public Optional<Exit> exit(long pc, long resume) {
    return kept(
        exits,
        new Ends(resume, pc),
        pc,
        () -> {
          PathState start = rules.begin(resume);
          if (pc != rules.isa().instructionAddress(resume)) {
            rules.clobberScratch(start);
          }
          return Optional.ofNullable(search().toExit(start).exit)
              .map(exit -> new Exit(rules.rowFromExit(rangeAt(pc), exit), exit.hasCalled));
        });
  }

  /** Follows the function at a code pointer, and those that it jumps to, as far as an address. */
  public Route route(long entry, long pc) {
    return kept(
        routes,
        new Ends(entry, pc),
        pc,
        () -> {
          PathSearch found = search().through(rules.begin(entry), pc);
          IntPredicate trusted = register -> found.complete && !found.changed.contains(register);
          Optional<PathState> arrival = Optional.ofNullable(found.arrival);
          return new Route(
              arrival.isPresent(),
              found.complete,
              found.leaves || !found.complete,
              arrival.flatMap(path -> rules.rowFromEntry(rangeAt(pc), path, trusted)),
              arrival.filter(this::passesSavedRegister).isPresent());
        });
  }

  /** Whether a call is made to, or with, what the function found in a callee-saved register. */
  private boolean passesSavedRegister(PathState atCall) {
    PathState path = atCall.copy();
    decoder.execute(path);
    return Stream.concat(Stream.of(rules.pc()), rules.isa().calls().arguments().stream())
        .map(path::get)
        .anyMatch(value -> value != null && rules.preserved().anyMatch(r -> r == value.root()));
  }

  /** The target of the call that leaves a return address: 0 if indirect, and empty if none does. */
  public OptionalLong callBefore(long returnAddress) {
    return kept(calls, returnAddress, returnAddress, () -> findCall(returnAddress));
  }

  private OptionalLong findCall(long returnAddress) {
    for (int length : decoder.callLengths(returnAddress)) {
      PathState path = new PathState(returnAddress - length);
      try {
        Flow flow = decoder.execute(path);
        flow = flow.kind() == Flow.Kind.FORK ? decoder.execute(path) : flow;
        // Bytes that only look like a direct call in a loaded object lead out of its code.
        boolean sensible =
            flow.target() == 0 || code.isText(flow.target()) || !code.isText(returnAddress);
        if (flow.kind() == Flow.Kind.CALL && flow.length() == length && sensible) {
          return OptionalLong.of(flow.target());
        }
      } catch (MemoryFault unmapped) {
        // A shorter call may still fit at the start of the mapping.
      }
    }
    return OptionalLong.empty();
  }

  private PathSearch search() {
    return new PathSearch(rules, decoder, code);
  }

  private <K, V> V kept(Map<K, V> answers, K question, long address, Supplier<V> answer) {
    return code.isText(address)
        ? answers.computeIfAbsent(question, unused -> answer.get())
        : answer.get();
  }

  private static AddressRange rangeAt(long pc) {
    return new AddressRange(pc, pc + 1);
  }
}

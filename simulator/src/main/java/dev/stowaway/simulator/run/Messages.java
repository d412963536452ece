package dev.stowaway.simulator.run;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.event.UnwindEvent.BlockedWalk;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.support.access.HostAccess;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.names.Names;
import dev.stowaway.traces.names.SignalNames;
import dev.stowaway.unwinder.scheme.Repair;
import java.util.Optional;
import java.util.Set;

/** What the simulator has to say about a run, in words that are safe to print. */
public final class Messages {
  /** Linux's signals from 1, which are the same on all our ISAs (signal(7)). */
  private static final Set<String> BAD_ACCESSES = Set.of("SIGSEGV", "SIGBUS");

  private Messages() {}

  /** Why a run ended; nothing for an exit, or for the closed pipe that ends a command quietly. */
  public static Optional<String> ending(Outcome outcome) {
    if (outcome instanceof Outcome.Killed killed) {
      return SignalNames.of(killed.signal()).equals("SIGPIPE")
          ? Optional.empty()
          : Optional.of(crash(killed));
    } else if (outcome instanceof Outcome.Deadlocked deadlock) {
      return Optional.of(deadlock(deadlock));
    } else if (outcome instanceof Outcome.LimitReached limit) {
      return Optional.of(Text.safe(limit.message()));
    } else if (outcome instanceof Outcome.Unsupported unsupported) {
      return Optional.of(Names.within(unsupported.message()));
    }
    return Optional.empty();
  }

  static String warning(BlockedWalk blocked, CodeMap code, SchemeChoice scheme) {
    if (code.describe(blocked.pc()).isPresent()) {
      return "the unwind entry of %s may not lead to its caller from %s, as in a prologue or an epilogue on 32-bit ARM, so an exception may not be found; compare with --scheme tls"
          .formatted(Names.function(blocked.function()), hex(blocked.pc()));
    }
    boolean canScan = scheme.repairs().containsKey(Repair.SCAN_STACK);
    return "%s has no unwind entry, so an exception in the frames above it cannot be found; %s%s"
        .formatted(
            Names.function(blocked.function()),
            code.isText(blocked.pc())
                ? "compile it with -funwind-tables"
                : "unless that is generated code, look for a write that damages the stack",
            canScan ? ", or use --set scan-stack=on" : "");
  }

  /** Says so if the program can catch only here, because its own runtime is replaced. */
  static Optional<String> runtimeWithoutTables(CodeMap code) {
    return code.symbol("__cxa_throw")
        .filter(symbol -> code.describe(symbol.address() + symbol.size() - 1).isEmpty())
        .map(
            unused ->
                "__cxa_throw has no unwind entry, as with --specs=nano.specs, so on the program's own runtime every throw terminates; link the full libstdc++, or compare with --scheme stock");
  }

  static Optional<String> unusedAccess(Isa isa, HostAccess access) {
    return isa == Isa.CORTEX_M && !(access.grants().isEmpty() && access.environment().isEmpty())
        ? Optional.of(
            "firmware has no files or environment, so --dir, --writable-dir and --env do nothing for it")
        : Optional.empty();
  }

  private static String crash(Outcome.Killed killed) {
    String signal = SignalNames.of(killed.signal());
    if (BAD_ACCESSES.contains(signal) && killed.function().equals(hex(killed.address()))) {
      return "the program was killed by %s (signal %d) on a jump to %s, where there is no code; a return address or a function pointer is bad"
          .formatted(signal, killed.signal(), hex(killed.pc()));
    }
    String access = BAD_ACCESSES.contains(signal) ? ", accessing " + hex(killed.address()) : "";
    return "the program was killed by %s (signal %d) at %s in %s%s"
        .formatted(
            signal, killed.signal(), hex(killed.pc()), Names.function(killed.function()), access);
  }

  private static String deadlock(Outcome.Deadlocked deadlock) {
    StringBuilder text = new StringBuilder("deadlock: every thread waits, and none can be woken");
    for (Outcome.WaitingThread thread : deadlock.threads()) {
      text.append("\n  thread %d waits for ".formatted(thread.thread()));
      text.append(Text.safe(thread.waitsFor()));
      thread.backtrace().forEach(name -> text.append("\n    in ").append(Names.function(name)));
    }
    return text.toString();
  }
}

package dev.stowaway.unwinder.hooks;

import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.unwinder.cxa.CxxRuntimes;
import dev.stowaway.unwinder.frames.UnwindTables;
import dev.stowaway.unwinder.personality.Personality;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What follows from the loaded objects and the registered tables alone. It is all that the runtime
 * caches.
 *
 * @param loaded the guest's objects when this was made
 * @param registrations the version of its registered tables at that time
 */
record LinkedCode(
    RuntimeHooks hooks,
    CodeMap loaded,
    long registrations,
    UnwindTables tables,
    Personality personality,
    CxxRuntimes runtimes) {
  static LinkedCode of(RuntimeHooks hooks, @Nullable LinkedCode earlier) {
    Guest guest = hooks.guest();
    CodeMap loaded = guest.code();
    // The runtime's code comes first, since firmware can have memory on both sides of it.
    CodeMap code =
        new CodeMap(
            Stream.concat(Stream.of(hooks.code()), loaded.objects().stream()).toList(),
            hooks.registered()::describe);
    return new LinkedCode(
        hooks,
        loaded,
        hooks.registered().version(),
        new UnwindTables(guest, guest.memory(), code, hooks.maxFrames()),
        new Personality(guest.isa(), guest.memory(), code),
        earlier != null && earlier.loaded == loaded ? earlier.runtimes : new CxxRuntimes(loaded));
  }

  boolean isCurrent() {
    return hooks.guest().code() == loaded && hooks.registered().version() == registrations;
  }
}

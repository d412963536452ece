package dev.stowaway.simulator.observe;

import dev.stowaway.abi.cxx.CxxLibrary;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.abi.event.UnwindEvent.Question;
import dev.stowaway.abi.guest.FunctionEntry;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.unwinder.personality.Personality;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** Follows handlers from their beginning to their end, and hears what the queries answer. */
final class Handlers {
  private final Guest guest;
  private final ThrownExceptions exceptions;
  private final AbiCalls calls;
  private final ActiveFrames frames;
  private final Propagations propagations;
  private final GlobalsWrites writes;
  private final AbiListener listener;

  /** Whether the runtime frees exceptions by a call that can be seen. libc++abi inlines it. */
  private boolean freesVisibly;

  Handlers(
      Guest guest,
      ThrownExceptions exceptions,
      AbiCalls calls,
      ActiveFrames frames,
      Propagations propagations,
      GlobalsWrites writes,
      AbiListener listener,
      boolean freesVisibly) {
    this.freesVisibly = freesVisibly;
    this.guest = guest;
    this.exceptions = exceptions;
    this.calls = calls;
    this.frames = frames;
    this.propagations = propagations;
    this.writes = writes;
    this.listener = listener;
  }

  /** {@code __cxa_begin_catch}, or a function that begins an implicit handler. */
  void begin(AbiCall call, long handle) {
    Activation handler = handlerFor(call, handle);
    handler.caught = true;
    handler.landed = true;
    call.propagation = handler;
    if (call.state().active().noneMatch(handler::equals)) {
      call.state = StackState.from(handler);
    }
    calls.onReturn(
        call,
        () -> {
          long adjusted = result();
          frames.readSlot(handler);
          if (handler.caughtAs.orElse(adjusted) != adjusted) {
            listener.misdelivered(call, handler, exceptions.addressOf(adjusted));
          }
          listener.event(
              new UnwindEvent.BeginCatch(handler.exception.address, 0, site(call), adjusted));
        });
  }

  private Activation handlerFor(AbiCall call, long handle) {
    StackState state = call.state();
    Optional<Activation> landed =
        state.unwinding().filter(each -> each.landed && each.handle == handle).findFirst();
    if (landed.isPresent()) {
      return landed.get();
    }
    Optional<AbiCall> thrower = propagations.unlanded(call);
    Optional<ThrownException> exception = propagations.named(handle);
    if (thrower.isPresent()) {
      // The runtime is terminating, or has landed where its tables are not ours.
      propagations.identify(thrower.get(), handle, false);
      Optional<Activation> planned = thrower.get().propagation();
      boolean inside = call.cfa < thrower.get().cfa;
      if (inside && planned.isPresent() && planned.get().exception.isCxx()) {
        return planned.get();
      }
      exception = exception.or(() -> planned.map(Activation::exception));
      propagations.withdraw(thrower.get());
      if (!inside) {
        calls.end(thrower.get());
      }
    } else if (state.handler().filter(each -> each.handle == handle).isPresent()) {
      // An implicit handler's own call, or one that the guest had taken off the list by hand.
      writes.forget(state);
      return state.handler().get();
    }
    Activation handler =
        frames.create(
            exception.orElseGet(() -> exceptions.foreign(handle, Personality.FOREIGN)),
            frames.callingFrame(),
            state);
    propagations.name(handler, handle);
    frames.add(handler);
    return handler;
  }

  /** {@code __cxa_end_catch}. Which exception the runtime ends shows only in what it destroys. */
  void end(AbiCall call) {
    Optional<Activation> handler = call.state().handler();
    listener.event(new UnwindEvent.EndCatch(call.state().current(), 0, site(call)));
    handler.ifPresent(
        ended -> {
          writes.passOn(ended);
          propagations.end(call, ended);
        });
    Optional<ThrownException> due =
        handler
            .map(Activation::exception)
            .filter(each -> each.isCxx() && each.uses == 0 && !each.shared);
    calls.onReturn(
        call,
        () -> {
          // Another frame may be past its epilogue, and a signal frame may lie over its old slot.
          call.state()
              .active()
              .findFirst()
              .filter(next -> handler.isEmpty() || next.key == handler.get().key)
              .ifPresent(frames::readSlot);
          due.filter(each -> !each.destroyed && (each.destructor != 0 || freesVisibly))
              .ifPresent(each -> listener.leaked(call, each));
        });
  }

  /** {@code _Unwind_DeleteException}, with which another language ends its handler. */
  void delete(AbiCall call, long handle) {
    call.state()
        .unwinding()
        .filter(each -> each.handle == handle || !each.landed)
        .findFirst()
        .ifPresent(frames::end);
  }

  void free(long object) {
    exceptions
        .at(exceptions.addressOf(object))
        .filter(exception -> exception.destructor == 0)
        .ifPresent(
            exception -> {
              freesVisibly = true;
              destroy(exception);
            });
  }

  void destroy(ThrownException exception) {
    listener.destroyed(exception, exception.destroyed);
    exception.destroyed = true;
    long site = guest.isa().withinCall(new FunctionEntry(guest).returnAddress());
    listener.event(new UnwindEvent.Release(exception.address, site));
  }

  /** A query whose result is the current exception's object, which an exception_ptr then holds. */
  void askObject(AbiCall call, LongSupplier object) {
    calls.onReturn(
        call,
        () -> {
          long found = exceptions.addressOf(object.getAsLong());
          exceptions.at(found).ifPresent(exception -> exception.shared = true);
          answer(call, Question.CURRENT_EXCEPTION, found);
        });
  }

  void askType(AbiCall call) {
    calls.onReturn(
        call,
        () -> {
          long type = result();
          long found =
              Stream.concat(
                      call.state()
                          .active()
                          .map(Activation::exception)
                          .filter(each -> call.state().current() == each.address),
                      call.state().interrupted().stream()
                          .flatMap(each -> exceptions.at(each.currentBefore).stream()))
                  .filter(each -> each.type == type)
                  .findFirst()
                  .map(ThrownException::address)
                  .orElseGet(() -> type == 0 ? 0 : exceptions.anyOfType(type));
          answer(call, Question.CURRENT_TYPE, found);
        });
  }

  /** Takes whether the answer is only a {@code bool}. */
  void askCount(AbiCall call, boolean any) {
    calls.onReturn(
        call,
        () -> {
          long count = any ? result() & 1 : (int) result();
          // "Some" is right for any number above 0.
          count = any && count != 0 ? Math.max(1, call.state().uncaught()) : count;
          listener.counted(call, count, call.state());
          listener.event(new UnwindEvent.Query(Question.UNCAUGHT_COUNT, site(call), count));
        });
  }

  private void answer(AbiCall call, Question question, long found) {
    // A library has no answer for another language's exception, or for the other library's.
    CxxLibrary asked = CxxLibrary.at(guest.code(), call.entry);
    Optional<Activation> foreign =
        call.state().handler().filter(each -> each.exception.library != asked);
    listener.found(
        call,
        Answer.QUERIED,
        found == 0 && foreign.isPresent() ? call.state().current() : found,
        call.state());
    listener.event(new UnwindEvent.Query(question, site(call), found));
  }

  long result() {
    return guest.registers().get(guest.isa().calls().result());
  }

  private long site(AbiCall call) {
    return guest.isa().withinCall(call.returnAddress);
  }
}

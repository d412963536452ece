package dev.stowaway.simulator.observe;

import dev.stowaway.abi.cxx.AbiFunction;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.abi.event.UnwindEvent.Decision;
import dev.stowaway.abi.event.UnwindEvent.Origin;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.rtti.Adjustment;
import dev.stowaway.unwinder.personality.FrameAction;
import dev.stowaway.unwinder.personality.Personality;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;

/** Follows each exception from a throw, a rethrow or the end of a cleanup to its next landing. */
final class Propagations {
  private final Guest guest;
  private final ThrownExceptions exceptions;
  private final AbiCalls calls;
  private final ActiveFrames frames;
  private final Supplier<Forecast.Maker> forecasts;
  private final AbiListener listener;

  /** A runtime may give an exception a new header for each throw, as from an exception_ptr. */
  private final Map<Long, Activation> byHandle = new HashMap<>();

  Propagations(
      Guest guest,
      ThrownExceptions exceptions,
      AbiCalls calls,
      ActiveFrames frames,
      Supplier<Forecast.Maker> forecasts,
      AbiListener listener) {
    this.guest = guest;
    this.exceptions = exceptions;
    this.calls = calls;
    this.frames = frames;
    this.forecasts = forecasts;
    this.listener = listener;
  }

  /** The exception that a runtime means by an unwind header, if it has used that header before. */
  Optional<ThrownException> named(long handle) {
    Activation user = byHandle.get(handle);
    while (user != null && user.over) {
      user = user.outer.active().filter(each -> each.handle == handle).findFirst().orElse(null);
    }
    return user != null ? Optional.of(user.exception) : exceptions.at(handle);
  }

  void throwNew(AbiCall call, ThrownException exception, Origin origin) {
    call.identified = origin != Origin.CXX;
    listener.event(
        new UnwindEvent.Throw(
            exception.address, 0, site(call), exception.object, exception.typeName, origin));
    start(call, exception, origin != Origin.FORCED);
  }

  /** {@code throw;}, which is announced only when the runtime shows what it has found. */
  void rethrow(AbiCall call) {
    call.state().handler().ifPresent(handler -> start(call, handler.exception, true));
  }

  void rethrowHeld(AbiCall call, ThrownException exception) {
    exception.shared = true;
    if (exception.destroyed) {
      listener.usedAfterDestruction(call, exception);
    }
    listener.event(
        new UnwindEvent.Rethrow(exception.address, 0, site(call), exception.typeName, true));
    start(call, exception, true);
  }

  /**
   * The end of a cleanup, or another language's way to pass an exception on.
   *
   * @param handle the call's argument, or 0 if it has none
   */
  void resume(AbiCall call, long handle, boolean searches) {
    Optional<Activation> cleanup =
        call.state()
            .unwinding()
            .filter(each -> handle == 0 || each.handle == handle || !each.landed)
            .findFirst();
    Optional<ThrownException> exception =
        cleanup.map(Activation::exception).or(() -> named(handle));
    unlanded(call).ifPresent(calls::end);
    // The forecast must pass the cleanup's frame, which only its activation knows how to do.
    exception.ifPresent(resumed -> start(call, resumed, searches));
    cleanup.ifPresent(ended -> end(call, ended));
    if (handle != 0 && call.propagation != null) {
      call.identified = true;
      name(call.propagation, handle);
    }
  }

  /**
   * An earlier call of this thread whose exception has come here by a pad that was not foreseen.
   */
  Optional<AbiCall> unlanded(AbiCall now) {
    return calls.ofThread().stream()
        .filter(each -> !each.equals(now) && each.unwinds())
        .filter(
            each ->
                (each.propagation == null && calls.isNear(each, now))
                    || each.propagation()
                        .filter(propagation -> isBehind(propagation, now))
                        .isPresent())
        .reduce((older, newer) -> newer);
  }

  private static boolean isBehind(Activation propagation, AbiCall now) {
    // The propagation's own frame may be gone by now, but the stack's older activations are the
    // same.
    return !propagation.landed
        && (now.state().active().anyMatch(propagation::equals)
            || Objects.equals(
                propagation.outer.trimmed().newest(), now.state().trimmed().newest()));
  }

  /**
   * The runtime has shown which exception a call is about, by handing on its unwind header.
   *
   * @param handle 0 if it has found none
   * @param atEntry whether it is about to unwind from here, so that a forecast can still be made
   */
  void identify(AbiCall call, long handle, boolean atEntry) {
    Activation expected = call.propagation;
    Optional<ThrownException> found =
        handle == 0
            ? Optional.empty()
            : named(handle).or(() -> call.propagation().map(Activation::exception));
    boolean first = !call.identified;
    call.identified = true;
    if (first && call.function == AbiFunction.RETHROW) {

      listener.found(
          call, Answer.RETHROWN, found.map(ThrownException::address).orElse(handle), call.before());
      found.ifPresent(
          each ->
              listener.event(
                  new UnwindEvent.Rethrow(each.address, 0, site(call), each.typeName, false)));
    } else if (first && expected != null && found.filter(expected.exception::equals).isEmpty()) {
      listener.misdelivered(call, expected, found.map(ThrownException::address).orElse(handle));
    }
    if (atEntry
        && found.isPresent()
        && (expected == null || !expected.exception.equals(found.get()))) {
      withdraw(call);
      start(call, found.get(), call.function != AbiFunction.END_CLEANUP);
    }
    if (call.propagation != null && handle != 0) {
      name(call.propagation, handle);
    }
  }

  /** The exception of a call goes nowhere after all. */
  void withdraw(AbiCall call) {
    call.listening.forEach(Runnable::run);
    call.listening.clear();
    call.propagation().ifPresent(frames::end);
    call.propagation = null;
  }

  /** A cleanup or a handler is over. */
  void end(AbiCall call, Activation activation) {
    listener.ended(call, activation);
    frames.end(activation);
    if (byHandle.get(activation.handle) == activation) {
      activation
          .outer
          .active()
          .filter(each -> each.handle == activation.handle)
          .findFirst()
          .ifPresentOrElse(
              older -> byHandle.put(older.handle, older), () -> byHandle.remove(activation.handle));
    }
  }

  void name(Activation activation, long handle) {
    activation.handle = handle;
    byHandle.put(handle, activation);
  }

  private void start(AbiCall call, ThrownException exception, boolean searches) {
    Forecast forecast =
        forecasts.get().of(exception, searches && exception.type != Personality.FORCED);
    boolean lands = !forecast.stops().isEmpty() && !forecast.terminates();
    GuestFrame frame = lands ? forecast.stops().get(0).frame() : frames.callingFrame();
    Activation propagation = frames.create(exception, frame, call.state());
    propagation.caught = forecast.terminates() && exception.isCxx();
    propagation.mayTerminate = forecast.mayTerminate();
    call.propagation = propagation;
    // Another language may catch its own exception unseen, so that waits for a landing in C++.
    if (exception.isCxx()) {
      frames.add(propagation);
      call.state = StackState.from(propagation);
    }
    for (Forecast.Stop stop : forecast.stops()) {
      if (stop.landingPad() != 0) {
        calls.listen(
            call, stop.landingPad(), stop.frame().stackPointer(), () -> land(call, stop, forecast));
      }
    }
  }

  private void land(AbiCall call, Forecast.Stop stop, Forecast forecast) {
    List<Integer> data = guest.isa().calls().landingData();
    long handle = guest.registers().get(data.get(0));
    identify(call, handle, false);
    Activation planned = Objects.requireNonNull(call.propagation);
    GuestFrame frame = stop.frame();
    List<Long> left = forecast.passed().subList(0, forecast.passed().lastIndexOf(frame.cfa()));
    // A handler in a frame that is being left must have been cut short by a longjmp.
    Set<Long> gone = new HashSet<>(left);
    planned
        .outer
        .active()
        .takeWhile(each -> gone.contains(each.frame.cfa()))
        .toList()
        .forEach(frames::discard);
    Activation propagation = planned;
    if (planned.frame.cfa() != frame.cfa()) {
      propagation = frames.create(planned.exception, frame, planned.outer);
      frames.end(planned);
      listener.moved(planned, propagation);
    }
    propagation.landed = true;
    propagation.caught = false;
    propagation.mayTerminate = false;
    name(propagation, handle);
    propagation.caughtAs =
        stop.action()
            .map(action -> caughtAs(planned.exception, action))
            .orElse(OptionalLong.empty());
    if (propagation.exception.isCxx() || stop.action().isPresent()) {
      frames.add(propagation);
    } else {
      frames.end(propagation);
    }
    long selector = (int) guest.registers().get(data.get(1));
    listener.event(
        new UnwindEvent.Landing(
            propagation.exception.address,
            0,
            frame.pc(),
            frame.cfa(),
            stop.landingPad(),
            selector));
    calls.withFrame(call.cfa).forEach(calls::end);
    left.forEach(cfa -> calls.withFrame(cfa).forEach(calls::end));
  }

  /**
   * Only a handler that takes the object or one of its bases has an address that can be checked.
   */
  private OptionalLong caughtAs(ThrownException exception, FrameAction action) {
    return action.decision() == Decision.HANDLER
            && action.adjustment().orElse(null) instanceof Adjustment.ToBase base
        ? OptionalLong.of(base.apply(guest.memory(), guest.isa(), exception.object, 0))
        : OptionalLong.empty();
  }

  private long site(AbiCall call) {
    return guest.isa().withinCall(call.returnAddress);
  }
}

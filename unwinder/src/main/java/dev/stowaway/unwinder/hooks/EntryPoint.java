package dev.stowaway.unwinder.hooks;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.cxx.AbiFunction;
import dev.stowaway.unwinder.call.Continuation;
import dev.stowaway.unwinder.record.Operation;
import dev.stowaway.unwinder.unwind.FrameRegistration;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the runtime does in place of a guest function, or at one of its own continuations. */
record EntryPoint(Operation operation, Consumer<RuntimeCall> step) {
  /** Empty for a function that runs in the guest, or that only registers tables. */
  static Optional<EntryPoint> of(AbiFunction function) {
    return Optional.ofNullable(
        switch (function.level()) {
          case UNWIND, ITANIUM_UNWIND, EHABI_UNWIND -> ofUnwinder(function);
          case CXX, LIBSTDCXX, LIBCXXABI -> ofCxx(function);
        });
  }

  private static @Nullable EntryPoint ofUnwinder(AbiFunction function) {
    return switch (function) {
      case RAISE_EXCEPTION ->
          new EntryPoint(Operation.THROW, c -> c.raisingArgument().raiseException());
      case RESUME -> new EntryPoint(Operation.RESUME, c -> c.raising().resume());
      case RESUME_OR_RETHROW ->
          new EntryPoint(Operation.RETHROW, c -> c.raisingArgument().resumeOrRethrow());
      case FORCED_UNWIND -> other(c -> c.raising().forcedUnwind());
      case DELETE_EXCEPTION -> other(c -> c.releasing().deleteException());
      case BACKTRACE -> other(c -> c.backtrace().start());
      case GET_CFA -> other(c -> c.context().getCfa());
      case GET_REGION_START -> other(c -> c.context().getRegionStart());
      case GET_LSDA -> other(c -> c.context().getLanguageSpecificData());
      case GET_BASE -> other(c -> c.context().getBase());
      case GET_IP -> other(c -> c.context().getIp());
      case GET_IP_INFO -> other(c -> c.context().getIpInfo());
      case GET_GR -> other(c -> c.context().getGr());
      case SET_IP -> other(c -> c.context().setIp());
      case SET_GR -> other(c -> c.context().setGr());
      case VRS_GET -> other(c -> c.virtualRegisters().get());
      case VRS_SET -> other(c -> c.virtualRegisters().set());
      case UNWIND_FRAME -> other(c -> c.virtualRegisters().unwindFrame());
      case VRS_POP, COMPACT_PERSONALITY ->
          refused(
              function,
              "an unwinder with no symbols to intercept (as after -static-libgcc and strip)");
      default -> null;
    };
  }

  private static @Nullable EntryPoint ofCxx(AbiFunction function) {
    return switch (function) {
      case THROW -> new EntryPoint(Operation.THROW, c -> c.throwing().cxaThrow());
      case RETHROW -> new EntryPoint(Operation.RETHROW, c -> c.throwing().cxaRethrow());
      case RETHROW_EXCEPTION ->
          new EntryPoint(Operation.RETHROW, c -> c.throwing().rethrowException());
      case RETHROW_PRIMARY_EXCEPTION ->
          new EntryPoint(Operation.RETHROW, c -> c.throwing().rethrowPrimary());
      case BEGIN_CLEANUP -> other(c -> c.throwing().beginCleanup());
      case END_CLEANUP -> new EntryPoint(Operation.RESUME, c -> c.throwing().endCleanup());
      case GET_EXCEPTION_PTR ->
          new EntryPoint(Operation.BEGIN_CATCH, c -> c.catching().getExceptionPtr());
      case BEGIN_CATCH -> new EntryPoint(Operation.BEGIN_CATCH, c -> c.catching().beginCatch());
      case END_CATCH -> new EntryPoint(Operation.END_CATCH, c -> c.catching().endCatch());
      case CURRENT_EXCEPTION -> query(c -> c.queries().currentException());
      case CURRENT_PRIMARY_EXCEPTION -> query(c -> c.queries().currentPrimaryException());
      case CURRENT_EXCEPTION_TYPE -> query(c -> c.queries().currentType());
      case UNCAUGHT_EXCEPTION, CXA_UNCAUGHT_EXCEPTION -> query(c -> c.queries().anyUncaught());
      case UNCAUGHT_EXCEPTIONS, CXA_UNCAUGHT_EXCEPTIONS -> query(c -> c.queries().uncaughtCount());
      case GET_GLOBALS -> query(RuntimeCall::getGlobals);
      case CALL_UNEXPECTED -> other(c -> c.unexpected().callUnexpected());
      case CALL_TERMINATE -> other(c -> c.termination().callTerminate());
      case TERMINATE -> other(c -> c.termination().terminate());
      case TM_CLEANUP -> refused(function, "transactional memory");
      default -> null;
    };
  }

  /** What the functions about registered tables do, which involves no exception and no scheme. */
  static Optional<Consumer<FrameRegistration>> ofRegistration(AbiFunction function) {
    return switch (function) {
      case REGISTER_FRAME -> Optional.of(FrameRegistration::registerSection);
      case REGISTER_FRAME_TABLE -> Optional.of(FrameRegistration::registerTable);
      case REGISTER_FDE -> Optional.of(FrameRegistration::registerFde);
      case DEREGISTER_FRAME -> Optional.of(FrameRegistration::deregister);
      case FIND_FDE -> Optional.of(FrameRegistration::findFde);
      default -> Optional.empty();
    };
  }

  static EntryPoint of(Continuation place) {
    return new EntryPoint(
        place.operation(),
        switch (place) {
          case ABORT, TERMINATE_HANDLER_RAN, INJECTED_THREW -> c -> c.termination().abort();
          case TERMINATE -> c -> c.termination().fromLandingPad();
          case GOT_TERMINATE_HANDLER -> c -> c.termination().runHandler();
          case DESTROYED, DESTROYED_NOEXCEPT -> c -> c.releasing().destroyed();
          case UNEXPECTED_THREW -> c -> c.unexpected().handlerThrew();
          case GOT_UNEXPECTED_HANDLER -> c -> c.unexpected().runHandler();
          case UNEXPECTED_HANDLER_RAN -> c -> c.unexpected().handlerReturned();
          case PASS_ON -> c -> c.unexpected().passOn();
          case NOT_PASSED_ON -> c -> c.unexpected().notPassedOn();
          case CAUGHT_REPLACEMENT -> c -> c.unexpected().caughtReplacement();
          case CAUGHT_TO_TERMINATE -> c -> c.termination().caught();
          case DROPPED_REPLACEMENT -> c -> c.unexpected().dropOriginal();
          case DROPPED_ORIGINAL -> c -> c.unexpected().allocate();
          case ALLOCATED -> c -> c.unexpected().throwBadException();
          case STOP_FUNCTION_RAN -> c -> c.raising().unwind().forced().stopReturned();
          case TRACE_FUNCTION_RAN -> c -> c.backtrace().traceReturned();
          case INJECTED_TO_QUERY -> InjectedHandler::enterToQuery;
          case INJECTED_TO_THROW -> InjectedHandler::enterToThrow;
          case INJECTED_ASKS -> InjectedHandler::ask;
          case INJECTED_ALLOCATED -> InjectedHandler::throwIt;
          case INJECTED_LANDED -> InjectedHandler::beginCatch;
          case INJECTED_CAUGHT -> InjectedHandler::askAndEndCatch;
          case PERSONALITY_SEARCHED -> c -> c.raising().unwind().personalitySearched();
          case PERSONALITY_UNWOUND -> c -> c.raising().unwind().personalityUnwound();
          case PERSONALITY_FORCED -> c -> c.raising().unwind().forced().personalityReturned();
        });
  }

  private static EntryPoint query(Consumer<RuntimeCall> step) {
    return new EntryPoint(Operation.QUERY, step);
  }

  private static EntryPoint other(Consumer<RuntimeCall> step) {
    return new EntryPoint(Operation.OTHER, step);
  }

  private static EntryPoint refused(AbiFunction function, String cause) {
    return other(
        call -> {
          throw new StowawayException(
              "the program called %s, so it uses %s, which bypasses the Java runtime; use --scheme stock"
                  .formatted(function.symbol(), cause));
        });
  }
}

package dev.stowaway.unwinder.hooks;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.cxx.AbiFunction;
import dev.stowaway.unwinder.call.Continuation;
import dev.stowaway.unwinder.record.Operation;
import dev.stowaway.unwinder.unwind.FrameRegistration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the runtime does in place of a guest function, or at one of its own continuations. */
record EntryPoint(Operation operation, Consumer<RuntimeCall> step) {
  /** All are made at once, so that the launcher's class-data archive has their classes. */
  private static final Map<AbiFunction, EntryPoint> BY_FUNCTION = new EnumMap<>(AbiFunction.class);

  static {
    for (AbiFunction function : AbiFunction.values()) {
      Consumer<RuntimeCall> step =
          switch (function.level()) {
            case UNWIND, ITANIUM_UNWIND, EHABI_UNWIND -> ofUnwinder(function);
            case CXX, LIBSTDCXX, LIBCXXABI -> ofCxx(function);
          };
      if (step != null) {
        BY_FUNCTION.put(function, new EntryPoint(Operation.of(function), step));
      }
    }
  }

  /** Empty for a function that runs in the guest, or that only registers tables. */
  static Optional<EntryPoint> of(AbiFunction function) {
    return Optional.ofNullable(BY_FUNCTION.get(function));
  }

  private static @Nullable Consumer<RuntimeCall> ofUnwinder(AbiFunction function) {
    return switch (function) {
      case RAISE_EXCEPTION -> c -> c.raisingArgument().raiseException();
      case RESUME -> c -> c.raising().resume();
      case RESUME_OR_RETHROW -> c -> c.raisingArgument().resumeOrRethrow();
      case FORCED_UNWIND -> c -> c.raising().forcedUnwind();
      case DELETE_EXCEPTION -> c -> c.releasing().deleteException();
      case BACKTRACE -> c -> c.backtrace().start();
      case GET_CFA -> c -> c.context().getCfa();
      case GET_REGION_START -> c -> c.context().getRegionStart();
      case GET_LSDA -> c -> c.context().getLanguageSpecificData();
      case GET_BASE -> c -> c.context().getBase();
      case GET_IP -> c -> c.context().getIp();
      case GET_IP_INFO -> c -> c.context().getIpInfo();
      case GET_GR -> c -> c.context().getGr();
      case SET_IP -> c -> c.context().setIp();
      case SET_GR -> c -> c.context().setGr();
      case VRS_GET -> c -> c.virtualRegisters().get();
      case VRS_SET -> c -> c.virtualRegisters().set();
      case UNWIND_FRAME -> c -> c.virtualRegisters().unwindFrame();
      case VRS_POP, COMPACT_PERSONALITY ->
          refused(
              function,
              "an unwinder with no symbols to intercept (as after -static-libgcc and strip)");
      default -> null;
    };
  }

  private static @Nullable Consumer<RuntimeCall> ofCxx(AbiFunction function) {
    return switch (function) {
      case THROW -> c -> c.throwing().cxaThrow();
      case RETHROW -> c -> c.throwing().cxaRethrow();
      case RETHROW_EXCEPTION -> c -> c.throwing().rethrowException();
      case RETHROW_PRIMARY_EXCEPTION -> c -> c.throwing().rethrowPrimary();
      case BEGIN_CLEANUP -> c -> c.throwing().beginCleanup();
      case END_CLEANUP -> c -> c.throwing().endCleanup();
      case GET_EXCEPTION_PTR -> c -> c.catching().getExceptionPtr();
      case BEGIN_CATCH -> c -> c.catching().beginCatch();
      case END_CATCH -> c -> c.catching().endCatch();
      case CURRENT_EXCEPTION -> c -> c.queries().currentException();
      case CURRENT_PRIMARY_EXCEPTION -> c -> c.queries().currentPrimaryException();
      case CURRENT_EXCEPTION_TYPE -> c -> c.queries().currentType();
      case UNCAUGHT_EXCEPTION, CXA_UNCAUGHT_EXCEPTION -> c -> c.queries().anyUncaught();
      case UNCAUGHT_EXCEPTIONS, CXA_UNCAUGHT_EXCEPTIONS -> c -> c.queries().uncaughtCount();
      case GET_GLOBALS -> RuntimeCall::getGlobals;
      case CALL_UNEXPECTED -> c -> c.unexpected().callUnexpected();
      case CALL_TERMINATE -> c -> c.termination().callTerminate();
      case TERMINATE -> c -> c.termination().terminate();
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

  private static Consumer<RuntimeCall> refused(AbiFunction function, String cause) {
    return call -> {
      throw new StowawayException(
          "the program called %s, so it uses %s, which bypasses the Java runtime; use --scheme stock"
              .formatted(function.symbol(), cause));
    };
  }
}

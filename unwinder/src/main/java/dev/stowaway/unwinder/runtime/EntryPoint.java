package dev.stowaway.unwinder.runtime;

import static dev.stowaway.unwinder.runtime.Operation.BEGIN_CATCH;
import static dev.stowaway.unwinder.runtime.Operation.END_CATCH;
import static dev.stowaway.unwinder.runtime.Operation.OTHER;
import static dev.stowaway.unwinder.runtime.Operation.QUERY;
import static dev.stowaway.unwinder.runtime.Operation.RESUME;
import static dev.stowaway.unwinder.runtime.Operation.RETHROW;
import static dev.stowaway.unwinder.runtime.Operation.THROW;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.cxx.CxxLibrary;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.isa.ExceptionAbi;
import dev.stowaway.abi.isa.Isa;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A guest function that the runtime replaces. */
record EntryPoint(String symbol, Operation operation, Consumer<Call> step) {
  private static final String RAISE = "_Unwind_RaiseException";
  private static final String HIDDEN_UNWINDER =
      "an unwinder with no symbols to intercept (as after -static-libgcc and strip)";

  private static final List<EntryPoint> UNWINDER =
      List.of(
          new EntryPoint(RAISE, THROW, Throwing::raiseException),
          new EntryPoint("_Unwind_Resume", RESUME, Throwing::resume),
          new EntryPoint("_Unwind_Resume_or_Rethrow", RETHROW, Throwing::resumeOrRethrow),
          new EntryPoint("_Unwind_ForcedUnwind", OTHER, ForcedUnwind::start),
          new EntryPoint("_Unwind_DeleteException", OTHER, Release::deleteException),
          new EntryPoint("_Unwind_Backtrace", OTHER, Backtrace::start),
          new EntryPoint("_Unwind_GetCFA", OTHER, ContextAccessors::getCfa),
          new EntryPoint("_Unwind_GetRegionStart", OTHER, ContextAccessors::getRegionStart),
          new EntryPoint(
              "_Unwind_GetLanguageSpecificData", OTHER, ContextAccessors::getLanguageSpecificData),
          new EntryPoint("_Unwind_GetDataRelBase", OTHER, ContextAccessors::getBase),
          new EntryPoint("_Unwind_GetTextRelBase", OTHER, ContextAccessors::getBase),
          refused(CxxLibrary.C_PERSONALITY, HIDDEN_UNWINDER));

  /** EHABI has one pair of accessors for registers, on which its header builds the others. */
  private static final Map<ExceptionAbi, List<EntryPoint>> UNWINDER_BY_ABI =
      Map.of(
          ExceptionAbi.ITANIUM,
          List.of(
              new EntryPoint("_Unwind_GetIP", OTHER, ContextAccessors::getIp),
              new EntryPoint("_Unwind_GetIPInfo", OTHER, ContextAccessors::getIpInfo),
              new EntryPoint("_Unwind_GetGR", OTHER, ContextAccessors::getGr),
              new EntryPoint("_Unwind_SetIP", OTHER, ContextAccessors::setIp),
              new EntryPoint("_Unwind_SetGR", OTHER, ContextAccessors::setGr)),
          ExceptionAbi.EHABI,
          List.of(
              new EntryPoint("_Unwind_VRS_Get", OTHER, ContextAccessors::getVirtualRegister),
              new EntryPoint("_Unwind_VRS_Set", OTHER, ContextAccessors::setVirtualRegister),
              refused("_Unwind_VRS_Pop", HIDDEN_UNWINDER),
              refused("__gnu_unwind_frame", HIDDEN_UNWINDER),
              refused("__aeabi_unwind_cpp_pr0", HIDDEN_UNWINDER),
              refused("__aeabi_unwind_cpp_pr1", HIDDEN_UNWINDER),
              refused("__aeabi_unwind_cpp_pr2", HIDDEN_UNWINDER)));

  private static final List<EntryPoint> CXX =
      List.of(
          new EntryPoint("__cxa_throw", THROW, Throwing::cxaThrow),
          new EntryPoint("__cxa_rethrow", RETHROW, Throwing::cxaRethrow),
          new EntryPoint("__cxa_begin_cleanup", OTHER, Throwing::beginCleanup),
          new EntryPoint("__cxa_end_cleanup", RESUME, Throwing::endCleanup),
          new EntryPoint("__cxa_get_exception_ptr", BEGIN_CATCH, Catching::getExceptionPtr),
          new EntryPoint("__cxa_begin_catch", BEGIN_CATCH, Catching::beginCatch),
          new EntryPoint("__cxa_end_catch", END_CATCH, Catching::endCatch),
          new EntryPoint("__cxa_current_exception_type", QUERY, Queries::currentType),
          new EntryPoint("__cxa_get_globals", QUERY, Queries::globals),
          new EntryPoint("__cxa_get_globals_fast", QUERY, Queries::globals),
          new EntryPoint("__cxa_call_unexpected", OTHER, Unexpected::callUnexpected),
          new EntryPoint("__cxa_call_terminate", OTHER, Termination::callTerminate),
          new EntryPoint("_ZSt9terminatev", OTHER, Termination::terminate),
          refused("__cxa_tm_cleanup", "transactional memory"),
          refused(CxxLibrary.PERSONALITY, HIDDEN_UNWINDER));

  /** Where libstdc++ has the standard functions itself, libc++ calls helpers in libc++abi. */
  private static final Map<String, List<EntryPoint>> BY_LIBRARY =
      Map.of(
          CxxLibrary.LIBSTDCXX.name(),
          List.of(
              new EntryPoint("_ZSt17current_exceptionv", QUERY, Queries::currentException),
              new EntryPoint("_ZSt18uncaught_exceptionv", QUERY, Queries::anyUncaught),
              new EntryPoint("_ZSt19uncaught_exceptionsv", QUERY, Queries::uncaughtCount),
              new EntryPoint(
                  "_ZSt17rethrow_exceptionNSt15__exception_ptr13exception_ptrE",
                  RETHROW,
                  Throwing::rethrowException)),
          CxxLibrary.LIBCXXABI.name(),
          List.of(
              new EntryPoint(
                  "__cxa_current_primary_exception", QUERY, Queries::currentPrimaryException),
              new EntryPoint("__cxa_uncaught_exception", QUERY, Queries::anyUncaught),
              new EntryPoint("__cxa_uncaught_exceptions", QUERY, Queries::uncaughtCount),
              new EntryPoint(
                  "__cxa_rethrow_primary_exception", RETHROW, Throwing::rethrowPrimary)));

  /**
   * The entry points to look for in an object. Only one that holds a runtime has any, so that a
   * program's own wrapper around {@code __cxa_throw} still runs.
   */
  static List<EntryPoint> candidatesIn(LoadedObject object, Isa isa) {
    List<EntryPoint> candidates = new ArrayList<>();
    // The linker may drop either of the two from a static program.
    if (object.symbol(RAISE).isPresent() || object.symbol(CxxLibrary.C_PERSONALITY).isPresent()) {
      candidates.addAll(UNWINDER);
      candidates.addAll(UNWINDER_BY_ABI.getOrDefault(isa.exceptionAbi(), List.of()));
    }
    if (object.symbol(CxxLibrary.PERSONALITY).isPresent()) {
      candidates.addAll(CXX);
      candidates.addAll(BY_LIBRARY.getOrDefault(CxxLibrary.in(object).name(), List.of()));
    }
    return candidates;
  }

  private static EntryPoint refused(String symbol, String cause) {
    return new EntryPoint(
        symbol,
        OTHER,
        call -> {
          throw new StowawayException(
              "the program called %s, so it uses %s, which bypasses the Java runtime; use --scheme stock"
                  .formatted(symbol, cause));
        });
  }
}

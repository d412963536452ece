package dev.stowaway.abi.isa;

import java.util.List;
import java.util.OptionalInt;
import org.apiguardian.api.API;

/**
 * How functions call each other. Registers are DWARF numbers.
 *
 * @param arguments the registers of the first integer arguments
 * @param result the register of an integer result
 * @param indirectResult holds the address at which a class object is returned
 * @param landingData the two registers that bring a landing pad its exception and its selector
 * @param calleeSaved what a function must preserve, apart from the stack pointer
 * @param linkRegister where a call leaves the return address; empty if it is pushed
 * @param redZone bytes under the stack pointer that a function may use without moving it
 */
@API(status = API.Status.STABLE)
public record CallingConvention(
    List<Integer> arguments,
    int result,
    int indirectResult,
    List<Integer> landingData,
    List<Integer> calleeSaved,
    OptionalInt linkRegister,
    int redZone) {}

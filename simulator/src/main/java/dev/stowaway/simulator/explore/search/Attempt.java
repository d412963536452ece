package dev.stowaway.simulator.explore.search;

import dev.stowaway.abi.event.Outcome;
import dev.stowaway.simulator.schedule.Schedule;
import java.util.Optional;

/**
 * One run of a search.
 *
 * @param schedule the choices that were made
 * @param turns how many slices it took, which measures its length alike on every host
 * @param failure what went wrong, in lines that are safe to print
 */
public record Attempt(
    Schedule schedule,
    int preemptions,
    ChoiceLog log,
    Outcome outcome,
    long turns,
    Optional<String> failure) {}

package dev.stowaway.simulator.schedule;

/**
 * A choice at one step of a run.
 *
 * @param step counts that thread's own steps from 0, so the other threads do not move it
 */
public record Deviation(int thread, int step, Choice choice) {}

package dev.stowaway.simulator.schedule;

import java.util.List;

/**
 * A step that a thread has reached, with what could happen there.
 *
 * @param index counts the thread's steps from 0
 * @param usual the thread that runs next if nothing is chosen
 */
public record ChoicePoint(int thread, int index, ThreadStep step, int usual, List<Choice> choices) {
  public Deviation with(Choice choice) {
    return new Deviation(thread, index, choice);
  }
}

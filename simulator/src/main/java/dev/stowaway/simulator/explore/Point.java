package dev.stowaway.simulator.explore;

import java.util.List;

/**
 * A step that a thread has reached, with what could happen there.
 *
 * @param index counts the thread's steps from 0
 * @param usual the thread that runs next if nothing is chosen
 */
record Point(int thread, int index, Step step, int usual, List<Choice> choices) {
  Deviation with(Choice choice) {
    return new Deviation(thread, index, choice);
  }
}

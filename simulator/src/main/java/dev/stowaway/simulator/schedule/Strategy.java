package dev.stowaway.simulator.schedule;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Makes the choices of one run. */
@FunctionalInterface
public interface Strategy {
  /** One of the point's choices, or none for the usual course. */
  Optional<Choice> choose(ChoicePoint point);

  /** One step of one thread. */
  record Place(int thread, int step) {}

  /** Makes these choices, each if it is on offer at its step. */
  static Strategy following(List<Deviation> deviations) {
    Map<Place, Choice> choices = new HashMap<>();
    deviations.forEach(each -> choices.put(new Place(each.thread(), each.step()), each.choice()));
    return new Following(choices);
  }

  /** Has no state, so two that are equal make the same run. */
  record Following(Map<Place, Choice> choices) implements Strategy {
    @Override
    public Optional<Choice> choose(ChoicePoint point) {
      return Optional.ofNullable(choices.get(new Place(point.thread(), point.index())))
          .filter(point.choices()::contains);
    }
  }
}

package dev.stowaway.traces.state;

import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.traces.format.Step;
import java.util.HashMap;
import java.util.Map;

/**
 * Says who runs. Each thread, task and fiber has a track, and an interrupt handler shares that of
 * what it interrupted. Firmware has only thread 1, so its tasks follow that. Fibers come last.
 */
public final class Tracks {
  private static final int FIBERS = 1_000_000;

  private final Map<Integer, Integer> fiberOfThread = new HashMap<>();
  private int thread = 1;
  private int task;
  private boolean hasTasks;
  private int highestFiber;
  private boolean fiberIsNew;

  Tracks() {}

  void apply(Step step) {
    thread = step.thread();
    if (step.event() instanceof MachineEvent.ThreadSwitch change) {
      thread = change.to();
    } else if (step.event() instanceof MachineEvent.TaskSwitch change) {
      task = change.to();
      hasTasks = true;
    } else if (step.event() instanceof MachineEvent.FiberSwitch change) {
      fiberOfThread.put(thread, change.to());
      fiberIsNew = change.to() > highestFiber;
      highestFiber = Math.max(highestFiber, change.to());
    }
  }

  public int runningThread() {
    return thread;
  }

  /** The track of the step that was applied last. */
  public int of(Step step) {
    return ofThread(step.thread());
  }

  public int running() {
    return ofThread(thread);
  }

  /** The track of a step's thread or task, whichever fiber that runs. */
  public int contextOf(Step step) {
    return step.thread() + task;
  }

  /** The track of a fiber of the running thread. Fiber 0 is the thread's own stack. */
  public int ofFiber(int fiber) {
    return fiber == 0 ? thread + task : FIBERS + fiber;
  }

  /** As in "thread 2", "task 1" or "fiber 3". Thread 1 is task 0 from the first task switch on. */
  public String name(int track) {
    if (track > FIBERS) {
      return "fiber " + (track - FIBERS);
    }
    return hasTasks ? "task " + (track - 1) : "thread " + track;
  }

  /** Whether the last switch of fibers went to one that had not run before. */
  public boolean fiberIsNew() {
    return fiberIsNew;
  }

  int fiberOf(int ofThread) {
    return fiberOfThread.getOrDefault(ofThread, 0);
  }

  int task() {
    return task;
  }

  boolean hasTasks() {
    return hasTasks;
  }

  private int ofThread(int any) {
    return fiberOf(any) == 0 ? any + task : FIBERS + fiberOf(any);
  }
}

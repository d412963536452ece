package dev.stowaway.abi.guest;

/**
 * A thread, or a task of an RTOS. Each makes its calls in order, and may be preempted by another.
 *
 * @param task as in a task switch's event; 0 wherever there are no tasks
 */
public record ExecutionContext(int thread, int task) {
  /** As in "thread 1" or "task 2". */
  public String describe() {
    return task == 0 ? "thread " + thread : "task " + task;
  }
}

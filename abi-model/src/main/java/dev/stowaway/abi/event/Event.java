package dev.stowaway.abi.event;

/**
 * Something that happened in a run. It belongs to the thread that was running: thread 1, until a
 * {@link MachineEvent.ThreadSwitch} names another. An event is reported just after its effect on
 * memory, while the guest is stopped.
 */
public sealed interface Event permits BreakerEvent, MachineEvent, UnwindEvent {}

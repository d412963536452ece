package dev.stowaway.unwinder.scheme;

/**
 * The identity of the running thread.
 *
 * @param id 1 for the first thread, then rising
 * @param storage the address of 256 bytes of thread-local storage, zeroed when the thread starts
 */
public record GuestThread(int id, long storage) {}

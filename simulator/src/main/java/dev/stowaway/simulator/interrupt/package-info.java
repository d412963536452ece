/** The simulator's side of {@code stowaway.h}: polls, masks and interrupts. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.simulator.interrupt;

import org.apiguardian.api.API;

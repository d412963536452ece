/**
 * Runs programs from Java. Start with {@link dev.stowaway.simulator.Simulation}. The packages under
 * this one are internal.
 */
@API(status = API.Status.STABLE)
package dev.stowaway.simulator;

import org.apiguardian.api.API;

/** The search over thread schedules, signals and interrupts. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.simulator.explore;

import org.apiguardian.api.API;

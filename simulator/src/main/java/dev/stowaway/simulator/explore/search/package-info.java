/** Chooses the schedules to try, and judges the run of each. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.simulator.explore.search;

import org.apiguardian.api.API;

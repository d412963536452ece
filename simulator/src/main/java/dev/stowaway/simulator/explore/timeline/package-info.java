/** Shows what each thread did in a failing run. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.simulator.explore.timeline;

import org.apiguardian.api.API;

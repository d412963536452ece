/** Recording and replaying a run. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.simulator.trace;

import org.apiguardian.api.API;

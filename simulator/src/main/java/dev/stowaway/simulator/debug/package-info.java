/** Serves a run to gdb. Going backwards is running again, to an earlier position. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.simulator.debug;

import org.apiguardian.api.API;

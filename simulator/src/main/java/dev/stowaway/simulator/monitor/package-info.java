/** The invariants of an exception runtime. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.simulator.monitor;

import org.apiguardian.api.API;

/** Verdicts for schemes against programs. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.simulator.check;

import org.apiguardian.api.API;

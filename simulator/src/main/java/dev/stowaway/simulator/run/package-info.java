/** One run: a machine joined with an exception runtime. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.simulator.run;

import org.apiguardian.api.API;

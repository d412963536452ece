/** Rebuilds the state of a run from its trace. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.traces.state;

import org.apiguardian.api.API;

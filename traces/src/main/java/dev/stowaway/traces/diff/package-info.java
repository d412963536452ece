/** Compares a trace with another trace, or with a new run. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.traces.diff;

import org.apiguardian.api.API;

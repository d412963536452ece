/** Converts a trace for Perfetto. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.traces.export;

import org.apiguardian.api.API;
